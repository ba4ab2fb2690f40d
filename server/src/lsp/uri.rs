//! Between paths and `file:` URIs. The protocol library's own conversions lose Windows' verbatim and UNC paths.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use tower_lsp_server::ls_types::Uri;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

pub(super) fn path_of(uri: &Uri) -> Option<PathBuf> {
    if !uri.scheme().as_str().eq_ignore_ascii_case("file") || uri.path().is_empty() {
        return None;
    }
    Some(if cfg!(windows) { windows_path(uri) } else { decoded(uri.path().as_str()) }.into())
}

/// `None` for a relative path.
pub(super) fn uri_of(path: &Path) -> Option<Uri> {
    let text = path.is_absolute().then(|| path.to_string_lossy())?;
    if cfg!(windows) { windows_uri(&text) } else { file_uri("", &text) }
}

fn windows_path(uri: &Uri) -> String {
    let path = decoded(uri.path().as_str()).replace('/', r"\");
    match uri.authority().map(|authority| decoded(authority.host())).as_deref() {
        None | Some("" | "localhost") if path.get(2..3) == Some(":") => path[1..].to_owned(),
        None | Some("") => path,
        Some(host) => format!(r"\\{host}{path}"),
    }
}

fn windows_uri(path: &str) -> Option<Uri> {
    let path = path.replace('\\', "/");
    // `canonicalize` gives the verbatim forms, `\\?\C:\` and `\\?\UNC\host\`.
    let path = path.replacen("//?/UNC/", "//", 1).replacen("//?/", "", 1);
    match path.strip_prefix("//") {
        Some(remote) => remote.find('/').and_then(|end| file_uri(&remote[..end], &remote[end..])),
        None => file_uri("", &format!("/{path}")),
    }
}

fn file_uri(host: &str, path: &str) -> Option<Uri> {
    format!("file://{}{}", utf8_percent_encode(host, ESCAPED), utf8_percent_encode(path, ESCAPED)).parse().ok()
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_paths_become_uris() {
        for (path, uri) in [
            (r"C:\my kernels\k[1].s", "file:///C%3A/my%20kernels/k%5B1%5D.s"),
            (r"\\?\C:\k\a.s", "file:///C%3A/k/a.s"),
            (r"\\host\share\a.s", "file://host/share/a.s"),
            (r"\\?\UNC\wsl$\Debian\é.s", "file://wsl%24/Debian/%C3%A9.s"),
        ] {
            assert_eq!(windows_uri(path).unwrap().as_str(), uri);
        }
    }

    #[test]
    fn uris_become_windows_paths() {
        for (uri, path) in [
            ("file:///c%3A/my%20kernels/a.s", r"c:\my kernels\a.s"),
            ("file:///C:/a.s", r"C:\a.s"),
            ("file://localhost/C:/a.s", r"C:\a.s"),
            ("file://wsl%24/Debian/a.s", r"\\wsl$\Debian\a.s"),
            ("file:////host/share/a.s", r"\\host\share\a.s"),
        ] {
            assert_eq!(windows_path(&uri.parse().unwrap()), path);
        }
    }

    #[test]
    #[cfg(unix)]
    fn a_unix_path_comes_back_as_it_was() {
        let path = Path::new(r"/k[1]/100% é#?\.s");
        assert_eq!(path_of(&uri_of(path).unwrap()).unwrap(), path);
        assert_eq!((uri_of(Path::new("a.s")), path_of(&"untitled:a.s".parse().unwrap())), (None, None));
    }
}
