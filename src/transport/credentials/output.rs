//! Waiting for a plugin and its output. A child that it leaves behind, such as a browser, may hold that
//! output open for good, so the end of the output is not waited for.

use std::{
    io::{self, Read},
    process::{Child, ChildStdout, ExitStatus},
    thread,
    time::{Duration, Instant},
};

use serde::de::IgnoredAny;

use crate::{Error, sync::Backoff, transport::context::RequestContext};

const MAX_OUTPUT: u64 = 1 << 20;
/// How long after the exit more output may come, as it does through `tee`.
const GRACE: Duration = Duration::from_secs(2);

pub(super) fn wait_with_output(
    child: &mut Child,
    context: &RequestContext,
) -> io::Result<(ExitStatus, Vec<u8>)> {
    let mut stdout = nonblocking(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?)?.take(MAX_OUTPUT + 1);
    let mut backoff = Backoff::exponential(Duration::from_micros(200), Duration::from_millis(10));
    let (mut output, mut exited_at) = (Vec::new(), None);
    loop {
        let status = child.try_wait()?;
        let is_closed = match stdout.read_to_end(&mut output) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => false,
            outcome => outcome.map(|_| true)?,
        };
        if stdout.limit() == 0 {
            return Err(Error::config("its output is past the limit of 1 MiB").into());
        }
        if let Some(status) = status
            && (is_closed
                || !status.success()
                || serde_json::from_slice::<IgnoredAny>(&output).is_ok()
                || exited_at.get_or_insert_with(Instant::now).elapsed() > GRACE)
        {
            return Ok((status, output));
        }
        thread::sleep(backoff.next_delay().min(context.remaining()?));
    }
}

#[cfg(unix)]
fn nonblocking(stdout: ChildStdout) -> io::Result<impl Read> {
    // This is `fcntl`, which works on a pipe too.
    socket2::SockRef::from(&stdout).set_nonblocking(true).map(|()| stdout)
}

/// These pipes always block, so a thread reads them, and stays for as long as they are open.
#[cfg(not(unix))]
fn nonblocking(stdout: ChildStdout) -> io::Result<impl Read> {
    use std::sync::mpsc;

    struct Relayed(mpsc::Receiver<u8>);

    impl Read for Relayed {
        fn read(&mut self, mut buffer: &mut [u8]) -> io::Result<usize> {
            match self.0.try_recv() {
                Ok(byte) => io::Write::write(&mut buffer, &[byte]),
                Err(mpsc::TryRecvError::Empty) => Err(io::ErrorKind::WouldBlock.into()),
                Err(mpsc::TryRecvError::Disconnected) => Ok(0),
            }
        }
    }

    let (sender, bytes) = mpsc::channel();
    let mut output = io::BufReader::new(stdout).bytes().map_while(Result::ok);
    thread::Builder::new().spawn(move || output.try_for_each(|byte| sender.send(byte)))?;
    Ok(Relayed(bytes))
}
