// For whoever bundles this package, and puts a bundle of this file beside it.
import "@ledger/doctor/worker";
