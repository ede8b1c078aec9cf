// The files that a version is saved as.

import { actionButton } from "../../parts/controls.js";
import { icon } from "../../parts/dom.js";
import { download, path } from "../../service/api.js";

function save({ model, version }, part, ending) {
  const request = { method: "GET", path: path`models/${model}/${part}`, query: { version } };
  return download(request, `${model}-v${version}${ending}`);
}

export const dossierButton = (report, attributes) =>
  actionButton(
    [icon("file-text"), "Save dossier"],
    () => save(report, "dossier", "-dossier.html"),
    attributes,
  );

export const exportButton = (report) =>
  actionButton([icon("download"), "Export"], () => save(report, "export", ".zip"));
