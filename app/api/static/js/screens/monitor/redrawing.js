// The monitor is read again and again. What has not changed must keep its focus, zoom and folds.

/** Gives a function that says whether a value differs from the one that it was given last. */
export function changeWatcher() {
  let last;
  return (value) => {
    const before = last;
    last = JSON.stringify(value);
    return last !== before;
  };
}
