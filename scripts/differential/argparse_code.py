"""Writes random Python that reads a driver's options: expressions, and statements with guards."""

import random
from collections import defaultdict

WORDS = ["cpu", "cuda", "Cuda", "x86_64", "a,b", "12.4", "k=v", "lib/x.so", "two words"]
COINS = ["COIN_1", "COIN_2", "COIN_3"]

# A capital in angle brackets stands for an expression of that kind: Bool, Int, Text or List.
EXPRESSIONS = {
    "B": """
        not <B> | (<B> and <B>) | (<B> or <B>) | (<I> < <I>) | (<I> <= <I> < <I>) | (<T> == <T>)
        (<T> != <T>) | (<T> in <L>) | (<T> not in (<T>, <T>)) | (<T> in <T>) | any([<B>, <B>])
        all(len(w) > 2 for w in <L>) | <T>.startswith(("c", "x")) | <T>.endswith(<T>) | bool(<L>)
        bool(<T>) | <T>.isdigit() | (sum([<B>, <B>, <B>]) > 1) | isinstance(<T>, str)
        bool(re.match(r"c\\w+", <T>)) | (re.search("[A-Z]", <T>, re.I) is None) | (<L> == <L>)
        ((<I>, <I>) >= (<I>, 2)) | bool(set(<L>) & set(<L>)) | (set(<L>) <= set(<L>))
        set(<L>).issuperset(<L>) | (<B> is True) | (<B> if <B> else <B>) | Plan(<T>, <I>).is_big
        (Plan(<T>) == Plan(<T>)) | (Kind("fast") is Kind.FAST) | fnmatch.fnmatch(<T>, "c*")
    """,
    "I": """
        (<I> + <I>) | (<I> - <I>) | (<I> * 2) | (<I> // 2) | (<I> % 3) | len(<T>) | len(<L>)
        max(<I>, <I>) | min([<I>, <I>]) | int(<B>) | <L>.count(<T>) | <T>.find("u") | abs(<I>)
        (<I> or <I>) | sum(len(w) for w in <L>) | (<I> if <B> else <I>) | int(str(<I>))
        len(set(<L>)) | divmod(<I>, 3)[1] | max(map(len, <L>), default=0) | twice(<I>)
        Counter(<L>)["cpu"] | dataclasses.replace(Plan(<T>), size=<I>).size
    """,
    "T": """
        (<T> + <T>) | "{}-{x}".format(<T>, x=<I>) | ("%s:%d" % (<T>, <I>)) | <T>.lower()
        <T>.upper() | <T>.strip("c") | <T>.replace("u", <T>) | ";".join(<L>) | <T>[:2] | <T>[-3:]
        <T>.split(",")[0] | <T>.partition("=")[2] | <T>.rsplit(".", 1)[-1] | str(<I>) | str(<B>)
        ("ON" if <B> else "OFF") | (<T> or <T>) | {"cpu": <T>, "cuda": "gpu"}.get(<T>, "none")
        <T>.capitalize() | <T>.removeprefix("c") | os.path.basename(<T>) | shlex.quote(<T>)
        os.path.join("out", <T>) | (Path("out") / <T>).name | Path("o" + <T>).with_suffix(".a").name
        os.path.splitext(<T>)[0] | re.sub(r"\\W", "_", <T>) | next(iter(<L>), "none") | label(<T>)
        re.sub(r"(\\d)\\.", r"\\1_", <T>) | Plan(<T>, <I>).describe() | BigPlan.of(<T>).describe()
        (lambda w, end="!": w + end)(<T>) | format(<I>, "03d") | "{:>6}".format(<T>) | <T>[::-1]
        classify(<L>) | Kind["SMALL"].value | str(Kind.FAST) | Pair(<T>, <I>)[0] | <T>.zfill(5)
    """,
    "L": """
        [<T>, <T>] | (<L> + <L>) | <T>.split(",") | <T>.split() | sorted(<L>) | sorted(set(<L>))
        [w.upper() for w in <L> if w != <T>] | list(reversed(<L>)) | <L>[1:] | [*<L>, <T>]
        list(map(str.lower, <L>)) | list(filter(None, <L>)) | (<L> if <B> else []) | (<L> or [<T>])
        list(dict.fromkeys(<L>)) | [f"{i}{w}" for i, w in enumerate(<L>)] | shlex.split(<T>)
        [a + b for a, b in zip(<L>, <L>)] | list(itertools.chain(<L>, <L>)) | list(expand(<L>))
        sorted(<L>, key=len, reverse=True) | list({w: 1 for w in <L>}) | list(by_initial(<L>))
        [a + b for a, b in itertools.product(<L>, "xy")] | re.split("[,=]", <T>)
    """,
}

HELPERS = """
class BuildError(Exception):
    pass

class Kind(enum.Enum):
    FAST = "fast"
    SMALL = "small"

@dataclasses.dataclass
class Plan:
    name: str
    size: int = 1

    @property
    def is_big(self):
        return self.size > 2

    @classmethod
    def of(cls, name):
        return cls(name, len(name))

    def describe(self):
        return f"{self.name}/{self.size}"

class BigPlan(Plan):
    def describe(self):
        return "big " + super().describe()

Pair = namedtuple("Pair", "name size")

def traced(function):
    @functools.wraps(function)
    def wrapper(*words, **named):
        return function(*words, **named)
    return wrapper

@traced
def label(word, mark="#"):
    return mark + word

twice = functools.partial(lambda factor, number: factor * number, 2)

def expand(words):
    for word in words:
        if word == "cpu":
            continue
        yield from word.split(",")

def by_initial(words):
    groups = defaultdict(list)
    for word in words:
        groups[word[:1]].append(word)
    return groups

def classify(words):
    match words:
        case []:
            return "none"
        case ["cpu" | "cuda" as first, *_]:
            return first
        case [only]:
            return only + "!"
        case _:
            return "many"

def die(message):
    print(message, file=sys.stderr)
    sys.exit(1)

def require(condition, message):
    if not condition:
        raise BuildError(message)
"""

REFUSALS = [
    "parser.error({})",
    "raise BuildError({})",
    "raise ValueError({})",
    "raise SystemExit({})",
    "sys.exit({})",
    "die({})",
    "require(False, {})",
    "assert False, {}",
]


def indented(lines: list[str]) -> list[str]:
    return ["    " + line for line in lines]


class Code:
    def __init__(self, chance: random.Random, has_unknowns: bool) -> None:
        self.random = chance
        self.has_unknowns = has_unknowns
        # By kind, the expressions that read an option or variable, and those that can be set.
        self.readable: dict[str, list[str]] = defaultdict(list)
        self.writable: dict[str, list[str]] = defaultdict(list)
        self.count = 0

    def expression(self, kind: str, depth: int = 2) -> str:
        if self.has_unknowns and kind in "BT" and self.random.random() < 0.12:
            coin = self.random.choice(COINS)
            return f'(os.getenv("{coin}") == "1")' if kind == "B" else f'os.environ["{coin}"]'
        if depth == 0 or self.random.random() < 0.3:
            return self.leaf(kind)
        rows = EXPRESSIONS[kind].strip().splitlines()
        text = self.random.choice([part for row in rows for part in row.strip().split(" | ")])
        for inner in "BITL":
            first, *rest = text.split(f"<{inner}>")
            text = first + "".join(self.expression(inner, depth - 1) + part for part in rest)
        return f"({text})" if text.startswith("not") else text

    def leaf(self, kind: str) -> str:
        if self.readable[kind] and self.random.random() < 0.75:
            return self.random.choice(self.readable[kind])
        words = self.random.sample(WORDS, self.random.randrange(3))
        number = self.random.randrange(5)
        return repr(
            {"B": number < 2, "I": number, "T": self.random.choice(WORDS), "L": words}[kind]
        )

    def block(self, depth: int, most: int = 3) -> list[str]:
        count = self.random.randint(1, most)
        return [line for _ in range(count) for line in self.statement(depth)]

    def statement(self, depth: int) -> list[str]:
        self.count += 1
        roll = self.random.random()
        if roll < 0.1:
            return self.guard()
        return self.simple() if roll < 0.6 or depth == 0 else self.compound(depth - 1)

    def guard(self) -> list[str]:
        """Every guard stands under `--checks`, so that flaglint has something to blame."""
        refusal = self.random.choice(REFUSALS).format(f'"refusal_{self.count}_"')
        return [f"if args.checks and {self.expression('B')}:", f"    {refusal}"]

    def simple(self) -> list[str]:
        kind = self.random.choice("BITL")
        target, value = self.random.choice(self.writable[kind]), self.expression(kind)
        word, name = self.expression("T", 1), f"D_{self.random.randrange(4)}"
        dest = target.partition("args.")[2]
        choices = [
            f"{target} = {value}",
            f"{target} = {value}",
            f"{target} {'|=' if kind == 'B' else '+='} {value}",
            f'setattr(args, "{dest}", {value})' if dest else f"{target}, _ = {value}, 0",
            f'vars(args)["{dest}"] = {value}' if dest else f"({target} := {value})",
            f"{self.random.choice(self.writable['L'])}.append({word})",
            f"{self.random.choice(self.writable['L'])}.insert(0, {word})",
            f'cmake.append("-D{name}=" + {word})',
            f'cmake += ["-D%s=%s" % ("{name}", {self.expression("I", 1)})]',
            f'defines["{name}"] = {word}',
            f'defines.setdefault("{name}", {word})',
            f'defines.pop("{name}", None)',
        ]
        return [self.random.choice(choices)]

    def compound(self, depth: int) -> list[str]:
        first, second = indented(self.block(depth, 2)), indented(self.block(depth, 2))
        test, words, step = self.expression("B"), self.expression("L", 1), f"step_{self.count}"
        leave = self.random.choice(["break", "continue"])
        choices = [
            [f"if {test}:", *first],
            [f"if {test}:", *first, "else:", *second],
            [f"if {test}:", *first, f"elif {self.expression('B')}:", *second],
            [f"for text in list({words}):", f"    if {test}:", f"        {leave}", *first],
            [f"for text in list({words}):", f"    if {test}:", "        break", "else:", *first],
            [f"{step} = 0", f"while {step} < 2 and {test}:", f"    {step} += 1", *first],
            ["try:", *first, "except BuildError:", *second],
            ["try:", f"    number = int({self.expression('T', 1)})", "except ValueError:", *first],
            ["try:", *first, "finally:", *indented(self.simple())],
            ["with contextlib.suppress(ValueError):", *first],
            [
                f"match {self.expression('T', 1)}:",
                '    case "cpu" | "cuda":',
                *indented(first),
                f"    case _ if {test}:",
                *indented(second),
            ],
            [
                f"def {step}():",
                "    nonlocal flag, number, text, words, cmake",
                f"    if {test}:",
                "        return",
                *first,
                f"{step}()",
            ],
        ]
        return self.random.choice(choices)
