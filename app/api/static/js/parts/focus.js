// Keeping the keyboard's place while a part of a screen is drawn again.

/**
 * Calls `redraw`. If that takes away the control that had the focus, the one with the same
 * `data-key` in `container` gets it, or else the container itself.
 */
export async function keepingFocus(container, redraw) {
  const before = document.activeElement;
  const hadFocus = container.contains(before);
  await redraw();
  if (!hadFocus || document.activeElement !== document.body) return;
  const keyed = [...container.querySelectorAll("[data-key]")];
  const successor = keyed.find(({ dataset }) => dataset.key === before.dataset.key);
  if (!successor) container.tabIndex = -1;
  (successor ?? container).focus({ preventScroll: true });
}
