//! A pseudo-terminal, for programs that behave otherwise on one.

use std::{
    fs::File,
    io::{Read, Write},
    process::Command,
    time::{Duration, Instant},
};

use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    pty::{self, OpenptFlags},
    termios::{self, LocalModes, Winsize},
};

const PATIENCE: Duration = Duration::from_secs(120);

pub struct Pty {
    master: File,
    slave: File,
    /// What has been shown and not yet been expected.
    screen: String,
}

impl Pty {
    pub fn open() -> Self {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let master = pty::openpt(flags).unwrap();
        pty::unlockpt(&master).unwrap();
        let slave = pty::ioctl_tiocgptpeer(&master, flags).unwrap().into();
        Self { master: master.into(), slave, screen: String::new() }
    }

    /// `program` with this as its controlling terminal and its three streams, and only its own variables.
    pub fn command(&self, program: &Command) -> Command {
        let mut command = Command::new("setsid");
        command.args(["--ctty", "--wait"]).arg(program.get_program()).args(program.get_args());
        command.env_clear().envs(program.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let stream = || self.slave.try_clone().unwrap();
        command.stdin(stream()).stdout(stream()).stderr(stream());
        command
    }

    pub fn resize(&self, width: u16, height: u16) {
        let size = Winsize { ws_col: width, ws_row: height, ws_xpixel: 0, ws_ypixel: 0 };
        termios::tcsetwinsize(&self.master, size).unwrap();
    }

    pub fn type_in(&mut self, keys: &str) {
        self.master.write_all(keys.as_bytes()).unwrap();
    }

    /// Reads until `text` has been shown.
    #[track_caller]
    pub fn expect(&mut self, text: &str) {
        let (start, mut buffer) = (Instant::now(), [0; 4096]);
        while !self.screen.contains(text) {
            assert!(start.elapsed() < PATIENCE, "{text:?} is not in {:?}", self.screen);
            let second = Timespec { tv_sec: 1, tv_nsec: 0 };
            if poll(&mut [PollFd::new(&self.master, PollFlags::IN)], Some(&second)) == Ok(1) {
                let count = self.master.read(&mut buffer).unwrap();
                self.screen += &String::from_utf8_lossy(&buffer[..count]);
            }
        }
        self.screen = self.screen.split_once(text).unwrap().1.to_owned();
    }

    pub fn is_raw(&self) -> bool {
        let modes = termios::tcgetattr(&self.slave).unwrap().local_modes;
        !modes.intersects(LocalModes::ECHO | LocalModes::ICANON | LocalModes::ISIG)
    }

    /// Every setting, to compare.
    pub fn settings(&self) -> String {
        format!("{:?}", termios::tcgetattr(&self.slave).unwrap())
    }
}
