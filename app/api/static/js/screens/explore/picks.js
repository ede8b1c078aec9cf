// The scans, and which samples are chosen. Replicates that share a name are chosen together.

const USUALLY_WANTED = 20;

/** Each scan with its `row`, whether it `isFaulty`, and the names that it has the `same` values as. */
export function scansOf({ samples, duplicates }) {
  const sets = new Map(duplicates.flatMap((ids) => ids.map((id) => [id, ids])));
  return samples.map((sample, row) => {
    const ids = sets.get(sample.id);
    const same = ids?.toSpliced(ids.indexOf(sample.id), 1) ?? [];
    return { ...sample, row, isFaulty: sample.verdict !== "ok", same };
  });
}

/** The service's choice, in its order, and then the user's. What the user did outlasts a new choice. */
export function newPicks(wanted = USUALLY_WANTED) {
  const [added, removed] = [new Set(), new Set()];
  let [suggested, present, ranks] = [[], new Set(), new Map()];

  function rank() {
    const ids = [...new Set([...suggested, ...added])];
    const kept = ids.filter((id) => present.has(id) && !removed.has(id));
    ranks = new Map(kept.map((id, place) => [id, place + 1]));
  }
  return {
    wanted,
    ids: () => [...ranks.keys()],
    /** Its place in the list, from 1; undefined if it is not chosen. */
    rankOf: (id) => ranks.get(id),
    isEdited: () => added.size + removed.size > 0,
    suggest(ids, scans) {
      [suggested, present] = [ids, new Set(scans.map(({ id }) => id))];
      rank();
    },
    set(ids, isChosen) {
      const [undone, done] = isChosen ? [removed, added] : [added, removed];
      const asSuggested = new Set(suggested);
      for (const id of ids) {
        undone.delete(id);
        if (asSuggested.has(id) !== isChosen) done.add(id);
      }
      rank();
    },
    undo() {
      added.clear();
      removed.clear();
      rank();
    },
  };
}
