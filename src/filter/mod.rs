//! Rule levels, suppression comments and the baseline.
