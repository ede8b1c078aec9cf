// Scans with no reference values: looking at them, and choosing which to send to the laboratory.

import { head } from "../parts/layout.js";

/** With a `report`, it chooses what adds most to that model. */
export const exploreScreen = (report) => ({ content: [!report && head("Explore scans")] });
