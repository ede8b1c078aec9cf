// A model's training samples.

import { getPart } from "./api.js";

const MOST_SAMPLES = 40;
const MOST_VALUES = 400_000;

/** Those in some rows, in that order. */
export const samplesAt = (report, index) => getPart(report, "samples", { index });

/** A few, spread evenly over all. */
export function someSamples(report) {
  const { n_samples: total, n_features: width } = report;
  const length = Math.min(total, MOST_SAMPLES, Math.ceil(MOST_VALUES / width));
  return samplesAt(
    report,
    Array.from({ length }, (_, i) => Math.floor((i * total) / length)),
  );
}

/** All that have an id: replicates may share one. */
export const samplesNamed = (report, id) => getPart(report, "samples", { id, limit: MOST_SAMPLES });
