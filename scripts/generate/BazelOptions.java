// Prints Bazel's commands and option definitions as JSON. bazel_flags.py runs it with Bazel's own
// server jar on the class path, because `bazel help` leaves out undocumented flags and old names.

import com.google.devtools.build.lib.analysis.ConfiguredRuleClassProvider;
import com.google.devtools.build.lib.bazel.Bazel;
import com.google.devtools.build.lib.runtime.BlazeCommand;
import com.google.devtools.build.lib.runtime.BlazeCommandUtils;
import com.google.devtools.build.lib.runtime.BlazeModule;
import com.google.devtools.build.lib.runtime.Command;
import com.google.devtools.build.lib.runtime.ServerBuilder;
import com.google.devtools.common.options.Converter;
import com.google.devtools.common.options.OptionDefinition;
import com.google.devtools.common.options.OptionsParser;
import com.google.devtools.common.options.OptionsParsingResult;
import com.google.gson.Gson;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

@SuppressWarnings({"rawtypes", "unchecked"})
public class BazelOptions {
  /** The arguments are sample values, which are offered to every option's converter. */
  public static void main(String[] samples) throws Exception {
    List<BlazeModule> modules = new ArrayList<>();
    for (Class<? extends BlazeModule> module : Bazel.BAZEL_MODULES) {
      modules.add(module.getConstructor().newInstance());
    }
    List suppliers = new ArrayList(modules);
    Arrays.stream(Bazel.class.getFields())
        .filter(field -> field.getName().equals("BAZEL_SERVICES"))
        .forEach(field -> suppliers.addAll((List) attempt(() -> field.get(null))));

    List startupClasses = BlazeCommandUtils.getStartupOptions(suppliers);
    OptionsParsingResult startup = OptionsParser.builder().optionsClasses(startupClasses).build();
    ServerBuilder server = new ServerBuilder();
    ConfiguredRuleClassProvider.Builder rules = new ConfiguredRuleClassProvider.Builder();
    for (BlazeModule module : modules) {
      // The modules that need a running server for this add no commands.
      attempt(() -> { module.serverInit(startup, server); return null; });
      module.initializeRuleClasses(rules);
    }
    ConfiguredRuleClassProvider provider = rules.build();

    Map<OptionDefinition, Set<String>> users = new LinkedHashMap<>();
    Map<String, Object> commands = new LinkedHashMap<>();
    collect("startup", startupClasses, users);
    for (BlazeCommand command : server.getCommands()) {
      Command about = command.getClass().getAnnotation(Command.class);
      commands.put(about.name(), parents(about));
      List classes = BlazeCommandUtils.getOptions(command.getClass(), suppliers, provider);
      collect(about.name(), classes, users);
    }
    List<Object> options = new ArrayList<>();
    users.forEach((option, names) -> options.add(describe(option, names, samples)));
    System.out.println(new Gson().toJson(Map.of("commands", commands, "options", options)));
    System.exit(0);
  }

  static void collect(String command, List<Class> classes, Map<OptionDefinition, Set<String>> users) {
    for (Class options : classes) {
      for (Object option : OptionsParser.getOptionDefinitions(options)) {
        users.computeIfAbsent((OptionDefinition) option, key -> new LinkedHashSet<>()).add(command);
      }
    }
  }

  static List<String> parents(Command about) throws Exception {
    List<String> names = new ArrayList<>();
    for (Method method : Command.class.getMethods()) {
      if (method.getName().startsWith("inherits")) {
        for (Class<?> parent : (Class<?>[]) method.invoke(about)) {
          names.add(parent.getAnnotation(Command.class).name());
        }
      }
    }
    return names;
  }

  static Map<String, Object> describe(OptionDefinition option, Set<String> commands, String[] samples) {
    Map<String, Object> facts = new LinkedHashMap<>();
    facts.put("name", option.getOptionName());
    facts.put("commands", commands);
    facts.put("short", String.valueOf(option.getAbbreviation()).replace("\0", ""));
    facts.put("default", option.isSpecialNullDefault() ? "" : option.getUnparsedDefaultValue());
    facts.put("repeats", option.allowsMultiple());
    facts.put("negatable", option.usesBooleanValueSyntax());
    facts.put("void", option.getType() == Void.class);
    facts.put("expansion", option.getOptionExpansion());
    facts.put("requires", option.getImplicitRequirements());
    facts.put("old_name", option.getOldOptionName());
    facts.put("warning", option.getDeprecationWarning());
    facts.put("deprecated", isDeprecated(option));
    facts.put("help", option.getHelpText());
    facts.put("effects", option.getOptionEffectTags());
    facts.put("tags", option.getOptionMetadataTags());

    Converter<?> converter = option.getConverter();
    List<String> lineage = new ArrayList<>();
    for (Class<?> type = converter.getClass(); type != Object.class; type = type.getSuperclass()) {
      lineage.add(type.getSimpleName());
    }
    facts.put("converters", lineage);
    facts.put("description", converter.getTypeDescription());
    Set<String> offered = new LinkedHashSet<>(List.of(samples));
    offered.addAll(List.of(converter.getTypeDescription().split("[^\\w.+-]+")));
    offered.removeIf(value -> attempt(() -> List.of(String.valueOf(converter.convert(value, null)))) == null);
    facts.put("accepts", offered);
    return facts;
  }

  static boolean isDeprecated(OptionDefinition option) {
    Object answer = attempt(() -> OptionDefinition.class.getMethod("isDeprecated").invoke(option));
    if (answer != null) {
      return (Boolean) answer;
    }
    Object field = attempt(() -> option.getClass().getMethod("getField").invoke(option));
    return ((java.lang.reflect.Field) field).isAnnotationPresent(Deprecated.class);
  }

  /** The result, or null where the call fails. */
  static Object attempt(java.util.concurrent.Callable<Object> call) {
    try {
      return call.call();
    } catch (Exception | LinkageError failure) {
      return null;
    }
  }
}
