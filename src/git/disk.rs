//! Reading files that a build or an agent may remove at any moment.

use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStringExt;
use std::path::Path;

use super::Mode;
use crate::error::{Context, Result};

/// The file is gone, or its folder is, or a folder has taken its place.
pub(super) fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory)
}

/// `is_absent`, for a line in which git names the cause last.
pub(super) fn says_absent(line: &[u8]) -> bool {
    line.ends_with(b": No such file or directory") || line.ends_with(b": Not a directory")
}

pub(super) fn is_gone(path: &Path) -> bool {
    path.symlink_metadata().is_err_and(|error| is_absent(&error))
}

/// A file's content or a link's target; `None` if it has vanished.
pub(super) fn content(path: &Path, mode: Mode) -> Result<Option<Vec<u8>>> {
    let read = match mode {
        Mode::Link => std::fs::read_link(path).map(|target| target.into_os_string().into_vec()),
        _ => std::fs::read(path),
    };
    match read {
        Err(error) if is_absent(&error) => Ok(None),
        // What stands there now is no link.
        Err(error) if mode == Mode::Link && error.kind() == ErrorKind::InvalidInput => Ok(None),
        read => read.map(Some).context(|| format!("cannot read {}", path.display())),
    }
}

/// A file that git does without if it is absent or not permitted, such as one of ignore rules. Then it is empty.
pub(super) fn optional_text(file: &Path) -> Result<String> {
    // Opening a pipe would wait for ever.
    let read =
        file.metadata().and_then(|found| if found.is_file() { std::fs::read(file) } else { Ok(Vec::new()) });
    let is_link_loop =
        |error: &io::Error| error.raw_os_error() == Some(rustix::io::Errno::LOOP.raw_os_error());
    match read {
        Err(error)
            if is_absent(&error) || is_link_loop(&error) || error.kind() == ErrorKind::PermissionDenied =>
        {
            Ok(String::new())
        }
        read => Ok(String::from_utf8_lossy(&read.context(|| format!("cannot read {}", file.display()))?)
            .into_owned()),
    }
}
