// Recording a batch's answers once, however often it is tried, asked about or given again.

import { isUnanswered } from "./api.js";
import { requestAgain } from "./batch.js";
import { sendOnce } from "./changes.js";

/** The model or its version is gone, so that no further try can succeed. */
const GONE = [404, 412];

/** The recorders that do not know yet whether their samples reached the record. */
const unsettled = new Map();

function recorder(key) {
  let [attempt, isInDoubt] = [null, false];
  async function save(asked) {
    const own = (attempt ??= { asked });
    unsettled.set(key, made);
    try {
      const { check, report } = own.asked;
      own.sent ??= sendOnce(requestAgain(own.asked, { record: true, check }), report);
      own.reply = await own.sent;
      isInDoubt = false;
      unsettled.delete(key);
    } catch (error) {
      own.sent = null;
      // What may have been stored can only be sent again as it was.
      isInDoubt ||= isUnanswered(error);
      if (!isInDoubt) attempt = null;
      if (!isInDoubt || GONE.includes(error.status)) unsettled.delete(key);
      throw error;
    }
  }
  const made = {
    save,
    /** Resolves once it is known whether the batch is in the record. */
    settle: async () => attempt && save().catch((error) => isInDoubt && Promise.reject(error)),
    /** The { asked, reply } that is in the record, if any is. */
    saved: () => attempt?.reply && attempt,
    isInDoubt: () => isInDoubt,
  };
  return made;
}

/** Samples that are given again while their recording is unsettled take up that same recording. */
export function recorderFor(model, route, { identity }) {
  const key = JSON.stringify([model, route, identity]);
  return unsettled.get(key) ?? recorder(key);
}
