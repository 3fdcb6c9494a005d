//! Lays a test set out as a problem package in the Kattis format, with scripts that call gatewalk.

use super::{Failure, files, output};
use crate::compile::Rules;
use crate::diagnostic::words::{clean, count};
use crate::diagnostic::{Code, Diagnostic};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// The stem of the copy of the rules beside each script. A judge runs a script from a copy of its own folder.
const RULES_STEM: &str = "puzzle";

/// Each folder, with the words that its script gives gatewalk before the rules and after them.
const PROGRAMS: [(&str, &str, &str); 3] = [
    ("input_validators/validator", "check --strict --kattis", ""),
    ("output_validators/checker", "judge --kattis", " -- \"$@\""),
    ("submissions/accepted/gatewalk", "run", ""),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Data,
    Script,
    /// It is the setter's to edit, so it is written only where there is none.
    Starter,
}

pub struct Package<'a> {
    folder: &'a Path,
    flags: Vec<String>,
    files: Vec<(PathBuf, String, Sort)>,
}

impl<'a> Package<'a> {
    /// All but the tests. `flags` are passed to gatewalk by each script.
    pub fn new(folder: &'a Path, rules: &Rules, flags: &[String]) -> Self {
        let mut package = Self { folder, flags: flags.into(), files: Vec::new() };
        let quoted = flags.iter().filter_map(|flag| shlex::try_quote(flag).ok());
        let flags: String = quoted.map(|flag| format!(" {flag}")).collect();
        for (program, command, arguments) in PROGRAMS {
            let call = format!("{command} --rules \"$(dirname \"$0\")/{RULES_STEM}.rules\"{flags}{arguments}");
            package.add(
                format!("{program}/run"),
                format!("#!/bin/sh\nexec \"${{GATEWALK:-gatewalk}}\" {call}\n"),
                Sort::Script,
            );
            package.add(format!("{program}/build"), "#!/bin/sh\n# There is nothing to build.\n".into(), Sort::Script);
            for (name, text) in rules.copies(RULES_STEM) {
                package.add(format!("{program}/{name}"), text, Sort::Data);
            }
        }
        let name = rules.name();
        package.add("problem.yaml".into(), format!("name: \"{name}\"\nvalidation: custom\n"), Sort::Starter);
        let statement =
            format!("\\problemname{{{}}}\n\n\\section*{{Input}}\n\n\\section*{{Output}}\n", name.replace('_', "\\_"));
        package.add("problem_statement/problem.en.tex".into(), statement, Sort::Starter);
        package
    }

    fn add(&mut self, name: String, text: String, sort: Sort) {
        let path = self.folder.join(name);
        if sort != Sort::Starter || !exists(&path) {
            self.files.push((path, text, sort));
        }
    }

    /// `name` is such as `secret/01-smallest`.
    pub fn add_test(&mut self, name: &str, input: String, answer: String) {
        self.add(format!("data/{name}.in"), input, Sort::Data);
        self.add(format!("data/{name}.ans"), answer, Sort::Data);
    }

    /// Fails if a file is in the way: one that the command reads, or without `may_overwrite`, any.
    pub fn check_room(&self, may_overwrite: bool, read: &[&Rules]) -> Result<(), Failure> {
        if self.folder.exists() && !self.folder.is_dir() {
            return Err(Failure::Usage(format!("{} is not a folder", self.folder.display())));
        }
        let taken: Vec<&PathBuf> = self.files.iter().map(|(path, ..)| path).filter(|path| exists(path)).collect();
        if let (Some(first), false) = (taken.first(), may_overwrite) {
            let others =
                if taken.len() > 1 { format!(", and {}", count(taken.len() - 1, "other file")) } else { String::new() };
            let message = format!("this would overwrite {}{others}", first.display());
            return Err(Failure::with_tip(
                message,
                "pass `--force` to replace them and the tests of the same names under data/, or name another folder",
            ));
        }
        let mut pairs = taken.iter().flat_map(|path| read.iter().map(move |rules| (path, rules)));
        pairs.try_for_each(|(path, rules)| output::refuse_overwriting("suite", path, rules, []))
    }

    pub fn write(&self) -> Result<(), Diagnostic> {
        self.files.iter().try_for_each(|(path, text, sort)| {
            write(path, text, *sort)
                .map_err(|error| Diagnostic::io(Code::Unwritable, &path.display().to_string(), &error))
        })
    }

    /// What the setter should know of files that were already there. `rules` is as it was given to `--rules`.
    pub fn remarks(&self, rules: &str) -> Result<Vec<String>, Diagnostic> {
        let mut remarks = Vec::new();
        let mut others =
            files::find(walkdir::WalkDir::new(self.folder.join("data")), |path| files::has_extension(path, "in"))?;
        others.retain(|other| self.files.iter().all(|(path, ..)| path != other));
        if let Some(first) = others.first() {
            let (others, first) = (count(others.len(), "other test"), clean(&first.display().to_string()));
            let words = ["gatewalk", "test", "-r", rules, &self.folder.to_string_lossy()].map(String::from);
            let command = shlex::try_join(words.iter().chain(&self.flags).map(String::as_str)).unwrap_or_default();
            remarks
                .push(format!("the folder has {others}, such as {first}; `{}` checks their answers", clean(&command)));
        }
        if fs::read_to_string(self.folder.join("problem.yaml")).is_ok_and(|settings| !settings.contains("custom")) {
            remarks.push(
                "problem.yaml is left as it was; it needs `validation: custom` for the checker to be used".into(),
            );
        }
        Ok(remarks)
    }
}

/// A link that leads nowhere is something too.
fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn write(path: &Path, text: &str, sort: Sort) -> io::Result<()> {
    fs::create_dir_all(path.parent().expect("it is in the package's folder"))?;
    output::write_file(path, text)?;
    if sort == Sort::Script {
        #[cfg(unix)]
        fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    }
    Ok(())
}
