// The option of answering a specimen's scans with their average.

import { checkbox } from "../controls.js";
import { columnField } from "./options.js";

export function replicateOptions() {
  const average = checkbox("Average replicates");
  const by = columnField("Replicates share", { placeholder: "Their name, or this column" });
  by.element.hidden = true;
  average.input.addEventListener("change", () => (by.element.hidden = !average.input.checked));
  return {
    content: [average.element, by.element],
    values: () => ({ average: average.input.checked ? by.input.value.trim() || true : undefined }),
  };
}
