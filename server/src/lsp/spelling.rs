//! URIs as clients send them. Helix, for one, leaves `[` and `]` unescaped, which the protocol library refuses.
//!
//! Such a URI is escaped on its way in, and gets the client's spelling back on its way out.

use std::borrow::Cow;
use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::Value;
use tower_lsp_server::ls_types::Uri;

/// The ASCII characters that RFC 3986 does not allow in a path. All other characters outside ASCII are escaped too.
const ILLEGAL: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b'\\')
    .add(b']')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// From an escaped URI, and from each of its folders, to the client's spelling as it stands in a JSON string.
pub(super) struct Spellings(BTreeMap<String, String>);

impl Spellings {
    pub(super) const fn new() -> Spellings {
        Spellings(BTreeMap::new())
    }

    /// Escapes the URIs of a message from the client.
    pub(super) fn escape(&mut self, message: &mut Value) {
        match message {
            Value::Array(values) => values.iter_mut().for_each(|value| self.escape(value)),
            Value::Object(fields) => {
                for (key, value) in fields {
                    match value {
                        Value::String(uri) if key == "uri" || key.ends_with("Uri") => self.escape_uri(uri),
                        _ => self.escape(value),
                    }
                }
            }
            _ => {}
        }
    }

    fn escape_uri(&mut self, uri: &mut String) {
        if uri.parse::<Uri>().is_ok() {
            return;
        }
        for end in uri.match_indices('/').map(|(end, _)| end).chain([uri.len()]) {
            let (escaped, quoted) = (escaped(&uri[..end]), Value::from(&uri[..end]).to_string());
            if escaped != uri[..end] {
                self.0.insert(escaped, quoted[1..quoted.len() - 1].to_owned());
            }
        }
        *uri = escaped(uri);
    }

    /// Respells the URIs in the JSON text of a message to the client.
    pub(super) fn restore<'a>(&self, json: &'a str) -> Cow<'a, str> {
        if self.0.is_empty() {
            return json.into();
        }
        // An escaped URI has no quote in it, so splitting the JSON at quotes leaves each URI as one piece.
        let pieces = json.split('"').map(|piece| {
            let mut ends = [piece.len()].into_iter().chain(piece.rmatch_indices('/').map(|(end, _)| end));
            let known = ends.find_map(|end| Some((self.0.get(&piece[..end])?, &piece[end..])));
            known.map_or(Cow::from(piece), |(start, rest)| format!("{start}{rest}").into())
        });
        pieces.collect::<Vec<_>>().join("\"").into()
    }
}

fn escaped(uri: &str) -> String {
    let starts_escape =
        |rest: &str| rest.get(..2).is_some_and(|digits| digits.bytes().all(|it| it.is_ascii_hexdigit()));
    let pieces = uri.split('%').enumerate().map(|(index, piece)| {
        let percent = match index {
            0 => "",
            _ if starts_escape(piece) => "%",
            _ => "%25",
        };
        format!("{percent}{}", utf8_percent_encode(piece, ILLEGAL))
    });
    pieces.collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_uri_is_escaped_and_comes_back_in_the_client_s_spelling() {
        let (mut spellings, raw) = (Spellings::new(), "file:///k[1]/a%20b é\"/5%.s");
        let mut message = json!({"folders": [{"uri": raw}], "rootUri": null, "text": "v[1]"});
        spellings.escape(&mut message);
        let escaped = "file:///k%5B1%5D/a%20b%20%C3%A9%22/5%25.s";
        assert_eq!(message, json!({"folders": [{"uri": escaped}], "rootUri": null, "text": "v[1]"}));

        let answer = json!({"changes": {escaped: "%5B"}, "uris": ["file:///k%5B1%5D/b.inc", "file:///k%5B1%5Dx"]});
        let restored: Value = serde_json::from_str(&spellings.restore(&answer.to_string())).unwrap();
        assert_eq!(restored, json!({"changes": {raw: "%5B"}, "uris": ["file:///k[1]/b.inc", "file:///k%5B1%5Dx"]}));
    }
}
