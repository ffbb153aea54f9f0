//! Quorate's keys. In a native build a key is the file of that path under the working directory,
//! so you can test without a cluster.
#![allow(dead_code, reason = "a program need not use the whole binding")]

/// Returns the key's value, if it has one.
pub fn get(key: &str) -> Option<Vec<u8>> {
    store::get(key)
}

/// Stores a value. A transaction may do this, but a job may not.
pub fn put(key: &str, value: &[u8]) {
    store::put(key, value);
}

/// Visits every key with a value beneath this one, at any depth. The order differs in a native
/// build.
pub fn scan(key: &str, mut visit: impl FnMut(&str, &[u8])) {
    store::scan(key, &mut visit);
}

#[cfg(target_family = "wasm")]
mod store {
    mod host {
        #[link(wasm_import_module = "quorate")]
        unsafe extern "C" {
            pub fn get(key: *const u8, key_len: usize, out: *mut u8, room: usize) -> isize;
            pub fn put(key: *const u8, key_len: usize, value: *const u8, value_len: usize);
            pub fn scan(
                key: *const u8,
                key_len: usize,
                after: *const u8,
                after_len: usize,
                out: *mut u8,
                room: usize,
            ) -> usize;
        }
    }

    pub fn get(key: &str) -> Option<Vec<u8>> {
        let mut value = vec![0; 256];
        loop {
            let room = value.len();
            // SAFETY: each address comes with the length of its buffer.
            let size = unsafe { host::get(key.as_ptr(), key.len(), value.as_mut_ptr(), room) };
            value.resize(usize::try_from(size).ok()?, 0);
            if value.len() <= room {
                return Some(value);
            }
        }
    }

    pub fn put(key: &str, value: &[u8]) {
        // SAFETY: each address comes with the length of its buffer.
        unsafe { host::put(key.as_ptr(), key.len(), value.as_ptr(), value.len()) }
    }

    pub fn scan(key: &str, visit: &mut dyn FnMut(&str, &[u8])) {
        let mut page = vec![0; 16384];
        let mut after = String::new();
        loop {
            // SAFETY: each address comes with the length of its buffer.
            let size = unsafe {
                host::scan(
                    key.as_ptr(),
                    key.len(),
                    after.as_ptr(),
                    after.len(),
                    page.as_mut_ptr(),
                    page.len(),
                )
            };
            if size == 0 {
                return;
            }
            let Some(mut entries) = page.get(..size) else {
                page.resize(size, 0);
                continue;
            };
            // An entry is the length of a key, the length of its value, and then the two.
            while !entries.is_empty() {
                let key_len = take_length(&mut entries);
                let value_len = take_length(&mut entries);
                let found = str::from_utf8(take(&mut entries, key_len)).expect("keys are UTF-8");
                visit(found, take(&mut entries, value_len));
                found.clone_into(&mut after);
            }
        }
    }

    fn take<'a>(bytes: &mut &'a [u8], count: usize) -> &'a [u8] {
        bytes.split_off(..count).expect("entries are whole")
    }

    fn take_length(bytes: &mut &[u8]) -> usize {
        u32::from_le_bytes(take(bytes, 4).try_into().expect("four bytes")) as usize
    }
}

#[cfg(not(target_family = "wasm"))]
mod store {
    use std::{
        fs, io,
        path::{Path, PathBuf},
    };

    fn path_of(key: &str) -> PathBuf {
        Path::new(".").join(key.trim_matches('/'))
    }

    fn checked<T>(key: &str, result: io::Result<T>) -> T {
        result.unwrap_or_else(|error| panic!("Cannot use the file {key}: {error}"))
    }

    pub fn get(key: &str) -> Option<Vec<u8>> {
        let path = path_of(key);
        path.is_file().then(|| checked(key, fs::read(path)))
    }

    pub fn put(key: &str, value: &[u8]) {
        let path = path_of(key);
        if let Some(folder) = path.parent() {
            checked(key, fs::create_dir_all(folder));
        }
        checked(key, fs::write(path, value));
    }

    pub fn scan(key: &str, visit: &mut dyn FnMut(&str, &[u8])) {
        let path = path_of(key);
        if !path.is_dir() {
            return;
        }
        for entry in checked(key, fs::read_dir(path)) {
            let name = checked(key, entry).file_name();
            let child = format!("{}/{}", key.trim_matches('/'), name.display());
            match get(&child) {
                Some(value) => visit(child.trim_start_matches('/'), &value),
                None => scan(&child, visit),
            }
        }
    }
}
