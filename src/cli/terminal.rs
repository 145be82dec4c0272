//! Connects this process's standard streams, and its terminal, to a process in a container.

use std::{
    io::{self, IsTerminal, Read, Write},
    sync::Once,
    thread,
    time::Duration,
};

use crossterm::terminal;

use crate::{
    Result,
    request::{Attach, Exec},
    stream::{Child, ChildOutput, ChildStdin, Resizer},
    sync::Stopper,
};

/// How often the terminal's size is looked at, which needs no signal handler.
const POLL: Duration = Duration::from_millis(100);

macro_rules! interact {
    ($builder:ident) => {
        impl $builder {
            /// Passes this process's streams on until the remote one ends, and returns its exit code.
            ///
            /// With `.stdin(true).tty(true)` it is kubectl's `-it`: the terminal is raw, so that keys such as Ctrl-C
            /// reach the container, and its size follows the window. It is restored on return and on a panic.
            /// If standard input is no terminal, `tty` is ignored.
            ///
            /// Needs the feature `cli`.
            pub fn interact(self) -> Result<i32> {
                let is_on = |option| self.call.get(option) == Some("true");
                let has_terminal = is_on("stdin") && is_on("tty") && io::stdin().is_terminal();
                connect(self.tty(has_terminal).spawn()?, has_terminal)
            }
        }
    };
}

interact!(Exec);
interact!(Attach);

fn connect(mut child: Child, has_terminal: bool) -> Result<i32> {
    let _raw_mode = has_terminal.then(RawMode::enter).transpose()?;
    let (stopper, resizer) = (child.stopper(), child.resizer());
    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    thread::scope(|scope| {
        // Ends the other threads, which the scope waits for, however this one leaves it.
        let _stop = StopOnDrop(&stopper);
        if has_terminal {
            thread::Builder::new().spawn_scoped(scope, || follow_size(&resizer, &stopper))?;
        }
        if let Some(stdin) = stdin {
            let stopper = stopper.clone();
            let forward = move || forward_input(stdin, &stopper);
            // Elsewhere a read of standard input cannot be given up, so nothing may wait for it.
            if cfg!(unix) {
                thread::Builder::new().spawn_scoped(scope, forward)?;
            } else {
                thread::Builder::new().spawn(forward)?;
            }
        }
        let errors =
            thread::Builder::new().spawn_scoped(scope, || forward_output(stderr, &mut io::stderr()))?;
        forward_output(stdout, &mut io::stdout())?;
        // A failure to write there must not hide the exit code, and a lost connection shows in that.
        errors.join().ok();
        child.wait()
    })
}

fn follow_size(resizer: &Resizer, stopper: &Stopper) {
    let mut sent = None;
    loop {
        if let Some((width, height)) = terminal::size().ok().filter(|size| sent.replace(*size) != Some(*size))
        {
            resizer.resize(width, height);
        }
        if !stopper.sleep(POLL) {
            return;
        }
    }
}

/// Reads only when there is input, so that what is typed after the command's end stays for the caller.
fn forward_input(mut remote: ChildStdin, stopper: &Stopper) -> io::Result<()> {
    // Larger than the buffer of `Stdin`, which therefore keeps nothing back.
    let mut buffer = vec![0; 32 << 10];
    loop {
        let is_ready = has_input();
        if stopper.is_stopped() {
            return Ok(());
        }
        match is_ready.then(|| io::stdin().read(&mut buffer)).transpose()? {
            Some(0) => return Ok(()),
            Some(count) => remote.write_all(&buffer[..count])?,
            None => {}
        }
    }
}

#[cfg(unix)]
fn has_input() -> bool {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    let timeout = Timespec { tv_sec: 0, tv_nsec: POLL.subsec_nanos().into() };
    !matches!(
        poll(&mut [PollFd::new(&io::stdin(), PollFlags::IN)], Some(&timeout)),
        Ok(0) | Err(rustix::io::Errno::INTR)
    )
}

#[cfg(not(unix))]
fn has_input() -> bool {
    true
}

/// Flushes each piece, since a prompt has no line end.
fn forward_output(remote: Option<ChildOutput>, local: &mut dyn Write) -> io::Result<()> {
    let (Some(mut remote), mut buffer) = (remote, vec![0; 32 << 10]) else { return Ok(()) };
    loop {
        match remote.read(&mut buffer)? {
            0 => return Ok(()),
            count => local.write_all(&buffer[..count]).and_then(|()| local.flush())?,
        }
    }
}

struct StopOnDrop<'a>(&'a Stopper);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.stop();
    }
}

struct RawMode;

impl RawMode {
    fn enter() -> io::Result<Self> {
        // No destructor runs here if another thread's panic ends the process, or if panics abort.
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let earlier = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                drop(Self);
                earlier(panic);
            }));
        });
        terminal::enable_raw_mode().map(|()| Self)
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        terminal::disable_raw_mode().ok();
    }
}
