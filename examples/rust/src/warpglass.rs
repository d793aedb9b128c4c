//! A safe face for the C interface.

use crate::ffi::*;
use std::ffi::{CStr, CString};
use std::os::raw::c_char;
use std::ptr::{null, null_mut};
use std::time::Duration;

/// Making one looks its text up under a lock, so keep it.
#[derive(Clone, Copy)]
pub struct Name(u32);

impl Name {
    pub fn new(text: &str) -> Name {
        let text = CString::new(text.replace('\0', " ")).expect("it has no NUL");
        Name(unsafe { warpglass_name_of(text.as_ptr()) })
    }

    pub fn range(self) -> Range {
        Range(unsafe { warpglass_range_begin(self.0) })
    }

    pub fn log(self, value: f64) {
        unsafe { warpglass_log(&self.0, &value, 1, 0) }
    }
}

/// Ends when it is dropped.
#[must_use]
pub struct Range(u64);

impl Drop for Range {
    fn drop(&mut self) {
        unsafe { warpglass_range_end(self.0) }
    }
}

pub struct DeviceHealth {
    pub name: String,
    pub status: String,
}

pub fn health() -> Result<Vec<DeviceHealth>, String> {
    unsafe {
        let (mut monitor, mut machine) = (null_mut(), null_mut());
        check(warpglass_monitor_start(null(), &mut monitor))?;
        let taken = check(warpglass_monitor_snapshot(monitor, &mut machine));
        warpglass_monitor_stop(monitor);
        taken?;
        let devices = copies(&(*machine).devices, |device| DeviceHealth {
            name: text(device.name),
            status: text(device.status),
        });
        warpglass_machine_free(machine);
        Ok(devices)
    }
}

pub struct RangeTimes {
    pub path: String,
    pub count: i64,
    pub mean: Duration,
}

pub struct Counter {
    pub name: String,
    pub count: i64,
    pub mean: f64,
}

/// Records this process until it is stopped or dropped.
pub struct Profile(Handle);

impl Profile {
    pub fn start() -> Result<Profile, String> {
        let mut profile = null_mut();
        unsafe { check(warpglass_profile_start(null(), &mut profile))? };
        Ok(Profile(profile))
    }

    pub fn stop(self) -> Result<(Vec<RangeTimes>, Vec<Counter>), String> {
        let profile = std::mem::ManuallyDrop::new(self).0;
        unsafe {
            let (mut recording, mut statistics) = (null_mut(), null_mut());
            check(warpglass_profile_stop(profile, &mut recording))?;
            let made = check(warpglass_recording_statistics(recording, &mut statistics));
            warpglass_recording_free(recording);
            made?;
            let ranges = copies(&(*statistics).ranges, |range| RangeTimes {
                path: text(range.path),
                count: range.count,
                mean: Duration::from_nanos(range.mean_ns as u64),
            });
            let counters = copies(&(*statistics).counters, |counter| Counter {
                name: text(counter.name),
                count: counter.count,
                mean: counter.mean,
            });
            warpglass_statistics_free(statistics);
            Ok((ranges, counters))
        }
    }
}

impl Drop for Profile {
    fn drop(&mut self) {
        unsafe { warpglass_profile_stop(self.0, null_mut()) };
    }
}

unsafe fn check(status: i32) -> Result<(), String> {
    match status {
        0 => Ok(()),
        _ => Err(text(warpglass_last_error())),
    }
}

unsafe fn text(pointer: *const c_char) -> String {
    CStr::from_ptr(pointer).to_string_lossy().into_owned()
}

unsafe fn copies<T, Copied>(list: &List<T>, copy: impl Fn(&T) -> Copied) -> Vec<Copied> {
    (0..list.count)
        .map(|index| copy(&**list.items.add(index)))
        .collect()
}
