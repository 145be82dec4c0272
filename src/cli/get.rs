//! `kubectl get`: fetches a selection in the form that the printer's format needs.

use super::{
    Printer, Selection,
    format::Format,
    is_closed_pipe,
    printer::{RowContext, qualified_kind},
    selection::{Target, Which},
    sort::{Key, sorted},
};
use crate::{Error, Result, model::Object, watch::Watch};

impl Printer<'_> {
    /// Fetches and prints the selected objects, and returns how many there were.
    ///
    /// What cannot be fetched does not keep the rest from being printed, and is the error afterwards. A closed
    /// pipe ends it without one.
    pub fn get(&mut self, selection: &Selection) -> Result<usize> {
        let (before, mut errors) = (self.printed, Vec::new());
        let outcome = match self.format {
            Format::Table { .. } => self.tables(selection, &mut errors),
            _ => self.objects(selection, &mut errors),
        };
        unless_closed_pipe(outcome.and_then(|()| self.flush()))?;
        match errors.len() {
            0 => Ok(self.printed - before),
            1 => Err(errors.remove(0)),
            _ => Err(Error::failed(errors.iter().map(Error::to_string).collect::<Vec<_>>().join("; "))),
        }
    }

    /// Prints the objects of one kind, or one object, and then each change, as `kubectl get --watch` does.
    ///
    /// It reconnects like any watch, and returns only after an error or a closed pipe. It does not sort.
    pub fn watch(&mut self, selection: &Selection) -> Result<()> {
        let [target] = &selection.targets[..] else {
            return Err(Error::input("only one type, or one object, can be watched"));
        };
        if let Which::Named(name) = &target.which {
            selection.read(target.resources.read(name)).transpose()?;
        }
        let (list, context) = (selection.list(target), self.row_context(selection, target));
        unless_closed_pipe(match self.format {
            Format::Table { .. } => {
                self.events(list.table().watch(), &|printer, row| printer.row(&row, &context))
            }
            _ => self.events(list.watch(), &Self::object),
        })
    }

    /// The first list is aligned as a whole. After it, each event is written at once.
    fn events<T: Object>(
        &mut self,
        mut watch: Watch<T>,
        print: &dyn Fn(&mut Self, T) -> Result<()>,
    ) -> Result<()> {
        let mut has_listed = false;
        loop {
            let mut flushed = Ok(());
            let event = watch.next_event(&mut || {
                has_listed = true;
                flushed = self.flush();
            });
            flushed?;
            let Some(event) = event else { return Ok(()) };
            print(self, event?.into_object())?;
            if has_listed {
                self.flush()?;
            }
        }
    }

    fn tables(&mut self, selection: &Selection, errors: &mut Vec<Error>) -> Result<()> {
        let sort_by = self.sort_by.clone();
        let include = if sort_by.is_some() { "Object" } else { "Metadata" };
        for targets in
            selection.targets.chunk_by(|a, b| a.resources.api_resource() == b.resources.api_resource())
        {
            let context = self.row_context(selection, &targets[0]);
            let rows = targets.iter().flat_map(|target| selection.rows_of(target, include));
            let mut rows = rows.filter_map(|row| row.map_err(|error| errors.push(error)).ok());
            let Some(path) = &sort_by else {
                rows.try_for_each(|row| self.row(&row, &context))?;
                continue;
            };
            let lines = rows.map(|row| Ok((Key::of(path, &row.object())?, self.columns_of(&row, &context))));
            for (headers, cells) in sorted(path, lines.collect::<Result<_>>()?)? {
                self.line(&context.kind, headers, cells)?;
            }
        }
        Ok(())
    }

    fn objects(&mut self, selection: &Selection, errors: &mut Vec<Error>) -> Result<()> {
        let found = selection.objects().filter_map(|object| object.map_err(|error| errors.push(error)).ok());
        let mut objects = self.in_order(found)?.peekable();
        if objects.peek().is_none() && (selection.is_single || selection.arguments.ignore_not_found) {
            return Ok(());
        }
        if let Format::CustomColumns(columns) = &self.format {
            self.begin_section("", columns.iter().map(|(header, _)| header.clone()).collect())?;
        }
        if selection.is_single {
            objects.try_for_each(|object| self.object(object))
        } else {
            self.list(objects)
        }
    }

    fn row_context(&self, selection: &Selection, target: &Target) -> RowContext {
        let kind = target.resources.api_resource();
        let kinds = selection.targets.iter().map(|target| target.resources.api_resource());
        let has_other_kinds = kinds.clone().any(|other| other != kind);
        // As in kubectl, the column stays for the cluster-wide kinds that follow.
        let follows_namespaced =
            kinds.take_while(|earlier| *earlier != kind).any(|earlier| earlier.namespaced);
        RowContext {
            kind: qualified_kind(&kind.group, &kind.kind),
            shows_kind: has_other_kinds || self.flags.show_kind,
            shows_namespace: selection.arguments.all_namespaces && (kind.namespaced || follows_namespaced),
        }
    }
}

fn unless_closed_pipe(outcome: Result<()>) -> Result<()> {
    outcome.or_else(|error| if is_closed_pipe(&error) { Ok(()) } else { Err(error) })
}
