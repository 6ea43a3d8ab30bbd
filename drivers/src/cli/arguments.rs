//! Reads the command line, with the rules that hold for all options.

use super::output::warn;
use crate::{printable, tool};
use clap::{Arg, ArgAction, ArgMatches, Command, Parser};
use std::collections::HashSet;
use std::ffi::OsString;

fn command<T: Parser>() -> Command {
    each_option(T::command(), |option| {
        let takes_values = option.get_action().takes_values();
        option.ignore_case(takes_values)
    })
}

/// Reads words that are not all from the command line. The error is one line.
pub(super) fn parse_words<T: Parser>(words: Vec<OsString>) -> Result<T, String> {
    let parsed = command::<T>().try_get_matches_from(words).and_then(|matches| T::from_arg_matches(&matches));
    parsed.map_err(|error| {
        let text = error.to_string();
        let lines: Vec<_> = text.lines().take_while(|line| !line.is_empty()).map(str::trim).collect();
        lines.join(" ").trim_start_matches("error: ").to_owned()
    })
}

/// Ends the process after wrong usage or `--help`.
pub(super) fn parse<T: Parser>() -> T {
    let command = command::<T>();
    let matches = command.clone().try_get_matches_from(tool::words()).unwrap_or_else(|error| {
        // The message quotes the arguments.
        let escaped = tool::words().into_iter().map(|word| printable::line(word.display()));
        command.clone().try_get_matches_from(escaped).err().unwrap_or(error).exit()
    });
    warn_of_repeats(command);
    T::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
}

fn each_option(command: Command, change: impl Fn(Arg) -> Arg) -> Command {
    command.mut_subcommands(|subcommand| subcommand.mut_args(&change))
}

/// Clap forgets the values that a later one overrides, so this reads the arguments again and keeps all.
fn warn_of_repeats(command: Command) {
    let is_single = |option: &Arg| matches!(option.get_action(), ArgAction::Set) && !option.is_positional();
    let keep_all = |option: Arg| if is_single(&option) { option.action(ArgAction::Append) } else { option };
    let Ok(matches) = each_option(command.clone(), keep_all).try_get_matches_from(tool::words()) else { return };
    let Some((name, matches)) = matches.subcommand() else { return };
    for option in command.find_subcommand(name).into_iter().flat_map(Command::get_arguments) {
        let Some(flag) = option.get_long() else { continue };
        let is_one_target = matches!(flag, "target" | "arch") && name != "compile";
        if is_single(option) || is_one_target {
            warn_of_lost_values(flag, option, matches);
        }
    }
}

fn warn_of_lost_values(flag: &str, option: &Arg, matches: &ArgMatches) {
    let values: Vec<_> = matches.get_raw(option.get_id().as_str()).into_iter().flatten().collect();
    if let [.., last] = values[..]
        && values.iter().collect::<HashSet<_>>().len() > 1
    {
        warn(&format!("--{flag} is given more than once; only the last value, `{}`, counts", last.display()));
    }
}
