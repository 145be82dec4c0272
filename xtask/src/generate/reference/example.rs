//! One call of a method, in Python and in Rust. Both have the class in `api`.

use crate::{
    catalogue::{Builder, Catalogue, Method, Release, Type},
    generate::{classes, layout},
};

/// The Python clients up to this release demand a delete's options.
const LAST_WITH_DELETE_BODY: Release = Release(12);

const CUSTOM_OBJECT: &str =
    r#"{"apiVersion": "example.com/v1", "kind": "Backup", "metadata": {"name": "example"}}"#;

pub struct Example {
    pub python: String,
    pub rust: String,
}

impl Example {
    pub fn of(catalogue: &Catalogue, class: &str, name: &str) -> Self {
        let call = Call { catalogue, class, name, method: &catalogue.classes[class][name] };
        let (python, rust) = match call.method.builder {
            Builder::Get | Builder::Read => call.read(),
            Builder::List => call.list(),
            Builder::Create => call.with_body(call.new_body()),
            Builder::Replace => call.with_body(call.changed_body()),
            Builder::Patch => call.with_body(call.patch_body()),
            Builder::Delete | Builder::DeleteCollection => call.delete(),
            Builder::Text | Builder::Proxy | Builder::Log => call.text(),
            Builder::Exec | Builder::Attach => call.process(),
            Builder::PortForward => call.port_forward(),
        };
        Self { python, rust }
    }
}

/// Lines of Python, and the same in Rust.
type Code = (String, String);

#[derive(Clone, Copy)]
struct Call<'a> {
    catalogue: &'a Catalogue,
    class: &'a str,
    name: &'a str,
    method: &'a Method,
}

impl Call<'_> {
    fn arguments(&self) -> impl Iterator<Item = &'static str> {
        self.method.arguments.iter().map(|argument| match argument.as_str() {
            "namespace" => r#""default""#,
            "group" => r#""example.com""#,
            "version" => r#""v1""#,
            "plural" | "resource_plural" => r#""backups""#,
            "path" => r#""healthz""#,
            "logpath" => r#""kube-apiserver.log""#,
            _ => r#""example""#,
        })
    }

    /// The call, with `more` after its path arguments. It reads the same in both languages.
    fn with(&self, more: &[&str]) -> String {
        let mut arguments: Vec<&str> = self.arguments().collect();
        arguments.extend(more);
        format!("api.{}({})", self.name, arguments.join(", "))
    }

    /// Python's way to call through a function of its `stream` module.
    fn through(&self, function: &str, keywords: &str) -> String {
        format!("{function}(api.{}, {}, {keywords})", self.name, Vec::from_iter(self.arguments()).join(", "))
    }

    fn is_custom(&self) -> bool {
        self.method.reply == Some(Type::Json)
    }

    fn read(&self) -> Code {
        let call = self.with(&[]);
        (format!("print({call})"), format!("let reply = {call}.call()?;\nprintln!(\"{{reply:?}}\");"))
    }

    fn text(&self) -> Code {
        let is_log = self.method.builder == Builder::Log;
        let (keywords, option) =
            if is_log { (&["tail_lines=20"][..], ".tail_lines(20)") } else { (&[][..], "") };
        let rust = format!("let text = {}{option}.call()?;\nprintln!(\"{{text}}\");", self.with(&[]));
        (format!("print({})", self.with(keywords)), rust)
    }

    fn list(&self) -> Code {
        let (python, rust) = (self.with(&["limit=50"]), format!("{}.limit(50).call()?", self.with(&[])));
        if self.is_custom() {
            let name = r#"item["metadata"]["name"]"#;
            let each = r#"for item in list["items"].as_array().into_iter().flatten()"#;
            return (
                format!("for item in {python}[\"items\"]:\n    print({name})"),
                format!("let list = {rust};\n{each} {{\n    println!(\"{{}}\", {name});\n}}"),
            );
        }
        (
            format!("for item in {python}.items:\n    print(item.metadata.name)"),
            format!("for item in {rust} {{\n    println!(\"{{}}\", item.metadata().name());\n}}"),
        )
    }

    fn delete(&self) -> Code {
        let (mut keywords, option) = match self.method.builder {
            Builder::DeleteCollection => {
                (vec![r#"label_selector="app=web""#], r#".label_selector("app=web")"#)
            }
            _ => (vec![], ""),
        };
        if self.method.builder == Builder::Delete && self.method.span.last <= LAST_WITH_DELETE_BODY {
            keywords.push("client.V1DeleteOptions()");
        }
        let call = self.with(&[]);
        let is_long = !option.is_empty() && call.len() + option.len() > layout::WIDTH - 12;
        let gap = if is_long { "\n    " } else { "" };
        (self.with(&keywords), format!("{call}{gap}{option}{gap}.call()?;"))
    }

    fn with_body(&self, (python, rust): Code) -> Code {
        let call = self.with(&["body"]);
        (format!("{python}\n{call}"), format!("{rust}\n{call}.call()?;"))
    }

    fn new_body(&self) -> Code {
        let Some(definition) = self.method.body.as_ref().and_then(Type::model) else {
            return literal(CUSTOM_OBJECT);
        };
        let model = &self.catalogue.models[definition];
        // A question to the server has no name.
        let is_question = classes::kind_of(self.catalogue, self.method)
            .is_some_and(|kind| kind.ends_with("Review") || kind == "TokenRequest");
        let (python, first, rust) = if model.fields.contains_key("metadata") && !is_question {
            let metadata = "let metadata = V1ObjectMeta::new().with_name(\"example\");\n";
            (r#"{"metadata": {"name": "example"}}"#, metadata, ".with_metadata(metadata)")
        } else {
            ("{}", "", "")
        };
        (
            format!("body = {python}  # add the fields that it needs"),
            format!("// Add the fields that it needs.\n{first}let body = {}::new(){rust};", model.name()),
        )
    }

    /// Reads what the method replaces, and changes it.
    fn changed_body(&self) -> Code {
        let reads = self.catalogue.classes[self.class].iter().filter(|(_, other)| {
            other.builder == Builder::Read
                && other.reply == self.method.body
                && self.method.path.starts_with(&other.path)
        });
        let Some((name, method)) = reads.max_by_key(|(_, other)| other.path.len()) else {
            return self.new_body();
        };
        let read = Call { name, method, ..*self }.with(&[]);
        let (python, rust) = match (self.method.subresource(), self.is_custom()) {
            (None | Some("scale"), true) => {
                (r#"body["spec"]["replicas"] = 3"#, r#"body["spec"]["replicas"] = json!(3);"#)
            }
            (Some("scale"), false) => ("body.spec.replicas = 3", "body.spec_mut().replicas = Some(3);"),
            (None, false) => (
                r#"body.metadata.labels = {**(body.metadata.labels or {}), "app": "web"}"#,
                r#"body.metadata_mut().labels_mut().insert("app".into(), "web".into());"#,
            ),
            (Some(_), _) => {
                return (
                    format!("body = {read}  # and change it"),
                    format!("// Read it, and change it.\nlet body = {read}.call()?;"),
                );
            }
        };
        (format!("body = {read}\n{python}"), format!("let mut body = {read}.call()?;\n{rust}"))
    }

    fn patch_body(&self) -> Code {
        match self.method.subresource() {
            None => literal(r#"{"metadata": {"labels": {"app": "web"}}}"#),
            Some("scale") => literal(r#"{"spec": {"replicas": 3}}"#),
            Some(_) => {
                let (python, rust) = literal(r#"{"status": {}}"#);
                (python + "  # add the fields to change", rust + " // add the fields to change")
            }
        }
    }

    fn process(&self) -> Code {
        let is_exec = self.method.builder == Builder::Exec;
        let (keyword, option) =
            if is_exec { (r#"command=["date"], "#, r#".command(["date"])"#) } else { ("", "") };
        let print = r#"print!("{}", String::from_utf8_lossy(&output.stdout));"#;
        (
            format!("print({})", self.through("stream", &format!("{keyword}stdout=True, stderr=True"))),
            format!("let output = {}{option}.call()?;\n{print}", self.with(&[])),
        )
    }

    fn port_forward(&self) -> Code {
        let write = r#"std::io::Write::write_all(&mut socket, b"PING\r\n")?;"#;
        (
            format!(
                "socket = {}.socket(6379)\nsocket.sendall(b\"PING\\r\\n\")",
                self.through("portforward", r#"ports="6379""#)
            ),
            format!("let mut socket = {}.ports(6379).call()?;\n{write}", self.with(&[])),
        )
    }
}

/// A body that is JSON which Python reads too.
fn literal(json: &str) -> Code {
    (format!("body = {json}"), format!("let body = json!({json});"))
}
