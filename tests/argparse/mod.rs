//! Tests of argparse.
