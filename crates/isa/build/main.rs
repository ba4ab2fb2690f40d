//! Turns `tables/` into static data, so that nothing is parsed at start-up.

mod instructions;
#[path = "../src/tables/row.rs"]
mod row;
mod slots;
mod targets;

use std::collections::HashMap;
use std::path::PathBuf;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=tables");
    let processors = targets::Processors::read();
    write("targets.rs", processors.source() + &targets::features_source());
    instructions::write_all(&processors);
}

/// The rows of a table, split into columns. A `-` is an empty column.
fn read_table(path: &str) -> Vec<Vec<String>> {
    let text = fs::read_to_string(format!("tables/{path}")).unwrap_or_else(|error| panic!("tables/{path}: {error}"));
    let column = |text: &str| if text == "-" { String::new() } else { text.to_owned() };
    text.lines().filter(|line| !line.starts_with('#')).map(|line| line.split('\t').map(column).collect()).collect()
}

fn write(name: &str, content: impl AsRef<[u8]>) {
    let path = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join(name);
    fs::write(path, content).expect("OUT_DIR is writable");
}

/// Numbers distinct strings in the order of their first use.
#[derive(Default)]
struct Numbering {
    names: Vec<String>,
    numbers: HashMap<String, usize>,
}

impl Numbering {
    fn number(&mut self, name: &str) -> usize {
        if let Some(&number) = self.numbers.get(name) {
            return number;
        }
        self.numbers.insert(name.to_owned(), self.names.len());
        self.names.push(name.to_owned());
        self.names.len() - 1
    }

    /// A static array with one element for each name.
    fn source(&self, name: &str, element_type: &str, element: impl Fn(&str) -> String) -> String {
        let elements = Vec::from_iter(self.names.iter().map(|name| element(name))).join(",\n");
        format!("pub(crate) static {name}: [{element_type}; {}] = [{elements}];\n", self.names.len())
    }
}
