// What the service knows of a model's versions and releases.

import { time } from "../../parts/format.js";
import { path, send } from "../../service/api.js";
import { currentOf } from "../../service/listing.js";

/**
 * Gives { model, versions, damaged, releases, isReleased, inUse, candidate, fault }. In a damaged
 * model no version may be `inUse`, and `fault` says why its releases cannot be read.
 */
export async function readHistory(model, unattended) {
  const read = (part) => send({ method: "GET", path: path`models/${model}/${part}`, unattended });
  const unreadable = (fault) => (fault.status === 503 ? { fault } : Promise.reject(fault));
  const [{ current, versions, damaged }, { releases = [], fault }] = await Promise.all([
    read("versions"),
    read("releases").catch(unreadable),
  ]);
  const [inUse, waiting] = [current, currentOf(model)?.candidate].map((number) =>
    versions.find(({ version }) => version === number),
  );
  const candidate = waiting === inUse ? undefined : waiting;
  const isReleased = releases.length > 0 || Boolean(fault);
  return { model, versions, damaged, releases, isReleased, inUse, candidate, fault };
}

/** Who did something and when. With no named keys, nobody is known. */
export const byline = (by, when) => [by, time(when)].filter(Boolean).join(" · ");
