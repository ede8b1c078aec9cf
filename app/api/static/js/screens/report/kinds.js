// The kinds of target whose held-out predictions say nothing of the error on new samples.

/** With one spectrum of a substance, nothing is left to recognise it by when that is held out. */
export const isLibrary = ({ identification, validation }) =>
  identification?.method === "library" && (identification.predicts || !validation);

export const isOneClass = ({ classes }) => classes?.length === 1;

/** Whether there are held-out predictions that tell of the model's error. */
export const isHeldOut = (report) =>
  Boolean(report.validation) && !isLibrary(report) && !isOneClass(report);
