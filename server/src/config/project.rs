//! `.amdgcn-ls.toml`: finding the nearest one, reading it, and applying it to a file.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use amdgcn_assembler::{BuildOptions, Document, Files};
use amdgcn_syntax::Span;
use dashmap::DashMap;
use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;
use toml::Spanned;

use super::Layer;
use super::values::{
    CodeName, Features, Level, RegisterNames, SymbolName, SymbolValue, TargetName, Triple, WorkgroupSize,
};

pub(crate) const CONFIGURATION_NAME: &str = ".amdgcn-ls.toml";

pub(crate) struct Configuration {
    pub(crate) path: PathBuf,
    pub(crate) document: Document,
    /// With a mistake, nothing in the file applies.
    pub(crate) mistake: Option<Mistake>,
    rules: Rules,
}

#[derive(Default)]
struct Rules {
    /// In the order in which they apply. The top level has no patterns.
    layers: Vec<(Vec<Pattern>, Layer)>,
    exclude: Vec<Pattern>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Mistake {
    pub(crate) line: u32,
    pub(crate) span: Span,
    pub(crate) message: String,
}

/// The top level of the file, or one `[[override]]`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Table {
    target: Option<TargetName>,
    features: Option<Features>,
    triple: Option<Triple>,
    #[serde(default)]
    include_dirs: Vec<PathBuf>,
    #[serde(default)]
    defines: BTreeMap<SymbolName, SymbolValue>,
    #[serde(default)]
    severity: BTreeMap<CodeName, Level>,
    workgroup_size: Option<WorkgroupSize>,
    #[serde(default)]
    arguments: BTreeMap<SymbolName, SymbolValue>,
    preprocess: Option<bool>,
    #[serde(default)]
    reserved_registers: Vec<RegisterNames>,
    #[serde(default, rename = "override")]
    overrides: Vec<Spanned<Table>>,
    exclude: Option<Spanned<Vec<Pattern>>>,
    files: Option<Spanned<Vec<Pattern>>>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Pattern(GlobMatcher);

impl TryFrom<String> for Pattern {
    type Error = globset::Error;

    /// As in `.gitignore`, a pattern without a `/` matches in any folder.
    fn try_from(text: String) -> Result<Pattern, globset::Error> {
        let anchored = if text.contains('/') { text } else { format!("**/{text}") };
        let glob =
            GlobBuilder::new(anchored.trim_start_matches("./").trim_matches('/')).literal_separator(true).build();
        Ok(Pattern(glob?.compile_matcher()))
    }
}

impl Table {
    fn into_layer(self) -> (Vec<Pattern>, Layer) {
        let Table {
            target,
            features,
            triple,
            include_dirs,
            defines,
            severity,
            preprocess,
            reserved_registers,
            workgroup_size,
            arguments,
            files,
            ..
        } = self;
        let layer = Layer {
            target,
            features,
            triple,
            include_dirs,
            defines,
            severity,
            preprocess,
            reserved_registers,
            workgroup_size,
            arguments,
        };
        (files.map(Spanned::into_inner).unwrap_or_default(), layer)
    }
}

fn parse(text: &str) -> Result<Rules, Mistake> {
    let mistake = |bytes: Range<usize>, message: &str| Mistake::new(text, bytes, message);
    let mut top: Table =
        toml::from_str(text).map_err(|error| mistake(error.span().unwrap_or(0..0), error.message()))?;
    if let Some(files) = &top.files {
        return Err(mistake(files.span(), "`files` belongs in an `[[override]]`"));
    }
    let overrides = std::mem::take(&mut top.overrides);
    let exclude = top.exclude.take().map(Spanned::into_inner).unwrap_or_default();
    let mut layers = vec![top.into_layer()];
    for table in overrides {
        if let Some(nested) = table.get_ref().overrides.first() {
            return Err(mistake(nested.span(), "an `[[override]]` cannot hold another"));
        }
        if let Some(exclude) = &table.get_ref().exclude {
            return Err(mistake(exclude.span(), "`exclude` belongs at the top, before any table"));
        }
        if table.get_ref().files.as_ref().is_none_or(|files| files.get_ref().is_empty()) {
            return Err(mistake(table.span(), "an `[[override]]` needs patterns, such as `files = [\"*_gfx90a.s\"]`"));
        }
        layers.push(table.into_inner().into_layer());
    }
    Ok(Rules { layers, exclude })
}

impl Mistake {
    pub(crate) const CODE: &str = "invalid-configuration";

    fn new(text: &str, bytes: Range<usize>, message: &str) -> Mistake {
        let (before, rest) = text.split_at_checked(bytes.start).unwrap_or((text, ""));
        let start = before.len() - before.rfind('\n').map_or(0, |newline| newline + 1);
        let length = rest.find('\n').unwrap_or(rest.len()).min(bytes.len());
        let line = before.matches('\n').count() as u32;
        Mistake { line, span: Span::new(start, start + length), message: message.to_owned() }
    }
}

impl Configuration {
    fn new(path: PathBuf, document: Document) -> Configuration {
        match parse(&document.lines().collect::<Vec<_>>().join("\n")) {
            Ok(rules) => Configuration { path, document, mistake: None, rules },
            Err(mistake) => Configuration { path, document, mistake: Some(mistake), rules: Rules::default() },
        }
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// A pattern that matches a folder takes in the files below it.
    fn matches(&self, patterns: &[Pattern], file: &Path) -> bool {
        let relative = file.strip_prefix(self.folder()).unwrap_or(file);
        patterns.iter().any(|pattern| relative.ancestors().any(|path| pattern.0.is_match(path)))
    }

    fn apply(&self, file: &Path, options: &mut BuildOptions) {
        for (patterns, layer) in &self.rules.layers {
            if patterns.is_empty() || self.matches(patterns, file) {
                layer.apply(self.folder(), options, |options| &mut options.configuration);
            }
        }
    }
}

/// The configurations read so far. One is parsed again only when its text has changed.
#[derive(Default)]
pub(crate) struct Configurations(DashMap<PathBuf, Arc<Configuration>>);

impl Configurations {
    /// Adds to `options` what the first configuration in the folders above `file` says about it. The path is absolute
    /// and has no `..`.
    pub(crate) fn apply_nearest(
        &self,
        file: &Path,
        files: &dyn Files,
        options: &mut BuildOptions,
    ) -> Option<Arc<Configuration>> {
        self.nearest(file, files).inspect(|configuration| configuration.apply(file, options))
    }

    pub(crate) fn excludes(&self, file: &Path, files: &dyn Files) -> bool {
        self.nearest(file, files).is_some_and(|configuration| configuration.matches(&configuration.rules.exclude, file))
    }

    fn nearest(&self, file: &Path, files: &dyn Files) -> Option<Arc<Configuration>> {
        file.ancestors().skip(1).find_map(|folder| {
            let path = folder.join(CONFIGURATION_NAME);
            let document = match files.read(&path) {
                Ok(document) => document,
                Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return None,
                Err(error) => {
                    let mistake = Some(Mistake::new("", 0..0, &format!("cannot read this file: {error}")));
                    return Some(Arc::new(Configuration {
                        path,
                        document: Document::new(""),
                        mistake,
                        rules: Rules::default(),
                    }));
                }
            };
            let parsed = || Arc::new(Configuration::new(path.clone(), document.clone()));
            let mut known = self.0.entry(path.clone()).or_insert_with(parsed);
            if !known.document.lines().eq(document.lines()) {
                *known = parsed();
            }
            Some(known.clone())
        })
    }
}
