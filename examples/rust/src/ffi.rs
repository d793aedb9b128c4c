//! The part of include/warpglass that the example uses. A struct that the library makes may grow
//! at its end, so each is declared only up to the last field that is read.

use std::os::raw::{c_char, c_void};

#[repr(C)]
pub struct List<T> {
    pub items: *const *const T,
    pub count: usize,
}

#[repr(C)]
pub struct Machine {
    pub status: *const c_char,
    pub devices: List<Device>,
}

#[repr(C)]
pub struct Device {
    pub index: i32,
    pub uuid: *const c_char,
    pub name: *const c_char,
    pub vendor: *const c_char,
    pub kind: *const c_char,
    pub pci_address: *const c_char,
    pub state: *const c_char,
    pub status: *const c_char,
}

#[repr(C)]
pub struct Statistics {
    pub ranges: List<RangeStatistics>,
    pub counters: List<CounterStatistics>,
}

#[repr(C)]
pub struct RangeStatistics {
    pub name: *const c_char,
    pub path: *const c_char,
    pub depth: i64,
    pub count: i64,
    pub total_ns: i64,
    pub self_ns: i64,
    pub device_ns: i64,
    pub mean_ns: i64,
}

#[repr(C)]
pub struct CounterStatistics {
    pub name: *const c_char,
    pub count: i64,
    pub total: f64,
    pub mean: f64,
}

pub type Handle = *mut c_void;
pub type Options = *const c_void;

#[link(name = "warpglass")]
extern "C" {
    pub fn warpglass_last_error() -> *const c_char;

    pub fn warpglass_name_of(text: *const c_char) -> u32;
    pub fn warpglass_range_begin(name: u32) -> u64;
    pub fn warpglass_range_end(range: u64);
    pub fn warpglass_log(names: *const u32, values: *const f64, count: usize, time_ns: i64);

    pub fn warpglass_monitor_start(options: Options, monitor: *mut Handle) -> i32;
    pub fn warpglass_monitor_snapshot(monitor: Handle, machine: *mut *mut Machine) -> i32;
    pub fn warpglass_monitor_stop(monitor: Handle);
    pub fn warpglass_machine_free(machine: *mut Machine);

    pub fn warpglass_profile_start(options: Options, profile: *mut Handle) -> i32;
    pub fn warpglass_profile_stop(profile: Handle, recording: *mut Handle) -> i32;
    pub fn warpglass_recording_statistics(recording: Handle, made: *mut *mut Statistics) -> i32;
    pub fn warpglass_recording_free(recording: Handle);
    pub fn warpglass_statistics_free(statistics: *mut Statistics);
}
