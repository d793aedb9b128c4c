//! Lets heat spread along a rod, with its steps on warpglass's timeline.
//!
//!     cargo run --release
//!     warpglass run -- target/release/warpglass-example

mod ffi;
mod warpglass;

use warpglass::{Name, Profile};

const STEPS: usize = 200;

fn spread(heat: &[f64]) -> Vec<f64> {
    let inner = heat.windows(3).map(|near| near.iter().sum::<f64>() / 3.0);
    [1.0].into_iter().chain(inner).chain([0.0]).collect()
}

fn simulate() {
    let [step, spreading, total] = ["step", "spread", "total heat"].map(Name::new);
    let mut heat = vec![0.0; 10_000];
    for _ in 0..STEPS {
        let _step = step.range();
        heat = {
            let _spreading = spreading.range();
            spread(&heat)
        };
        total.log(heat.iter().sum());
    }
}

fn main() -> Result<(), String> {
    for device in warpglass::health()? {
        println!("{}: {}", device.name, device.status);
    }

    // The ranges reach `warpglass run` with or without a profile. This one is for the statistics.
    let profile = Profile::start()?;
    simulate();
    let (ranges, counters) = profile.stop()?;
    for range in ranges {
        println!(
            "{}: {} times, mean {:?}",
            range.path, range.count, range.mean
        );
    }
    for counter in counters {
        println!(
            "{}: {} values, mean {:.2}",
            counter.name, counter.count, counter.mean
        );
    }
    Ok(())
}
