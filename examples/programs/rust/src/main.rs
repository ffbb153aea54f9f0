//! `invoice ORDER_JSON` prices an order from the keys `prices/SKU`, and prints the invoice as JSON.
//! All amounts are in cents.
//!
//! ```sh
//! cargo build --release --target wasm32-wasip1
//! ```

mod keys;

use serde::{Deserialize, Serialize};
use std::{env, process::ExitCode};

const USAGE: &str = r#"Usage: invoice '{"customer":"ada","lines":[{"sku":"bolt","quantity":3}]}'"#;
const TOO_LARGE: &str = "The invoice's total does not fit 64 bits.";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Order {
    customer: String,
    lines: Vec<OrderLine>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OrderLine {
    sku: String,
    quantity: u32,
}

#[derive(Serialize)]
struct Invoice {
    customer: String,
    lines: Vec<InvoiceLine>,
    total: u64,
}

#[derive(Serialize)]
struct InvoiceLine {
    sku: String,
    quantity: u32,
    price: u64,
    amount: u64,
}

fn price_of(sku: &str) -> Result<u64, String> {
    // The SKU becomes one name in a key's path.
    if sku.is_empty() || sku.contains(|c: char| c == '/' || c.is_control()) {
        return Err(format!(
            "The SKU '{sku}' must be a name without slashes or control characters."
        ));
    }
    let key = format!("prices/{sku}");
    let value = keys::get(&key)
        .ok_or_else(|| format!("There is no price for {sku}. Store one, in cents, at {key}."))?;
    let text = String::from_utf8_lossy(value.trim_ascii());
    text.parse()
        .map_err(|_| format!("{key} must be a whole number of cents, but is '{text}'."))
}

fn invoice_for(order: Order) -> Result<Invoice, String> {
    let mut lines = Vec::new();
    let mut total: u64 = 0;
    for OrderLine { sku, quantity } in order.lines {
        let price = price_of(&sku)?;
        let amount = price.checked_mul(quantity.into()).ok_or(TOO_LARGE)?;
        total = total.checked_add(amount).ok_or(TOO_LARGE)?;
        lines.push(InvoiceLine {
            sku,
            quantity,
            price,
            amount,
        });
    }
    Ok(Invoice {
        customer: order.customer,
        lines,
        total,
    })
}

fn run(args: &[String]) -> Result<String, String> {
    let [_, order] = args else {
        return Err(USAGE.into());
    };
    let order = serde_json::from_str(order)
        .map_err(|error| format!("Cannot read the order: {error}.\n{USAGE}"))?;
    serde_json::to_string(&invoice_for(order)?).map_err(|error| error.to_string())
}

fn main() -> ExitCode {
    match run(&env::args().collect::<Vec<_>>()) {
        Ok(invoice) => {
            println!("{invoice}");
            ExitCode::SUCCESS
        }
        Err(message) => {
            eprintln!("{message}");
            ExitCode::FAILURE
        }
    }
}
