//! A typical small transaction. It moves an amount between two keys beneath `bank`, and prints the
//! payer's new balance. An absent balance is 0, and a balance may go negative.

#[path = "../../../../examples/programs/rust/src/keys.rs"]
mod keys;

use serde_json::Value;
use std::{env, process::ExitCode};

const USAGE: &str = r#"Usage: transfer '{"from":"a","to":"b","amount":1}'"#;

/// Changes a balance, and returns the new one.
fn add(account: &str, change: i64) -> Result<i64, String> {
    let key = format!("bank/{account}");
    let balance = match keys::get(&key) {
        Some(value) => str::from_utf8(value.trim_ascii())
            .ok()
            .and_then(|text| text.parse().ok()),
        None => Some(0),
    }
    .and_then(|balance| change.checked_add(balance))
    .ok_or_else(|| format!("{key} must be an integer of 64 bits, before and after."))?;
    keys::put(&key, balance.to_string().as_bytes());
    Ok(balance)
}

fn run(args: &[String]) -> Result<i64, String> {
    let [_, json] = args else {
        return Err(USAGE.into());
    };
    let transfer: Value = serde_json::from_str(json).map_err(|_| USAGE)?;
    let from = transfer["from"].as_str().ok_or(USAGE)?;
    let to = transfer["to"].as_str().ok_or(USAGE)?;
    let amount = transfer["amount"]
        .as_i64()
        .filter(|&amount| amount >= 0)
        .ok_or(USAGE)?;
    // The payer goes last, so that the result is right when it pays itself.
    add(to, amount)?;
    add(from, -amount)
}

fn main() -> ExitCode {
    match run(&env::args().collect::<Vec<_>>()) {
        Ok(balance) => {
            println!("{balance}");
            ExitCode::SUCCESS
        }
        Err(message) => {
            eprintln!("{message}");
            ExitCode::FAILURE
        }
    }
}
