//! A request's path, built so that an argument can never address something else.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// Everything but RFC 3986's unreserved characters.
pub(super) const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Clone, Default)]
pub(crate) struct Path {
    pub(super) encoded: String,
    /// The `{name}` argument, and where its segment starts in `encoded`.
    name: Option<(String, usize)>,
}

impl Path {
    /// Fills the `{placeholders}` of `template` in order. The error says which argument is refused, and why.
    pub(super) fn new(template: &str, arguments: &[&str]) -> Result<Self, String> {
        let mut path = Self { encoded: String::with_capacity(template.len() + 64), name: None };
        let mut arguments = arguments.iter().copied();
        for segment in template.split('/').skip(1) {
            let Some(placeholder) = segment.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) else {
                path.encoded.extend(["/", segment]);
                continue;
            };
            let argument = arguments.next().unwrap_or_default();
            if placeholder == "name" {
                path.name = Some((argument.to_owned(), path.encoded.len()));
            }
            let pushed = match placeholder {
                "path" | "logpath" => path.push_subpath(argument),
                _ => path.push_segment(argument),
            };
            pushed.map_err(|fault| format!("the {placeholder} {argument:?} {fault}"))?;
        }
        Ok(path)
    }

    /// The name of the one object that the path addresses.
    pub(crate) fn name(&self) -> Option<&str> {
        self.name.as_ref().map(|(name, _)| name.as_str())
    }

    /// What follows the object's name, such as `/status`. Empty for the object itself and for a collection.
    pub(crate) fn after_name(&self) -> &str {
        let from_name =
            self.name.as_ref().and_then(|(_, start)| self.encoded.get(start + 1..)).unwrap_or_default();
        from_name.trim_start_matches(|c| c != '/')
    }

    /// The path of the collection that holds the object.
    pub(crate) fn collection(&self) -> Self {
        let end = self.name.as_ref().map_or(self.encoded.len(), |(_, start)| *start);
        Self { encoded: self.encoded.get(..end).unwrap_or_default().into(), name: None }
    }

    fn push_segment(&mut self, segment: &str) -> Result<(), &'static str> {
        match segment {
            "" => Err("is empty, which would address the whole collection"),
            // The server decodes `%2F` before it routes, so escaping would not help.
            _ if segment.contains('/') => Err("holds a slash, which would address something else"),
            _ => self.push_subpath(segment),
        }
    }

    fn push_subpath(&mut self, subpath: &str) -> Result<(), &'static str> {
        for segment in subpath.trim_start_matches('/').split('/') {
            if matches!(segment, "." | "..") {
                return Err("is a relative step, which would address something else");
            }
            self.encoded.push('/');
            self.encoded.extend(utf8_percent_encode(segment, ESCAPED));
        }
        Ok(())
    }
}
