// The bearer key, and the dialog that asks for it.

const ITEM = "vicinal-key";
const dialog = document.getElementById("key-dialog");
const input = dialog.querySelector("input");
let asking = null;

export const storedKey = () => sessionStorage.getItem(ITEM) ?? "";

/** Resolves to false if the user cancels. Requests that are refused together share one dialog. */
export function askForKey(reason) {
  asking ??= new Promise((resolve) => {
    document.getElementById("key-reason").textContent = reason;
    dialog.returnValue = "";
    dialog.onclose = () => {
      const accepted = dialog.returnValue === "use";
      if (accepted) sessionStorage.setItem(ITEM, input.value.trim());
      input.value = "";
      asking = null;
      resolve(accepted);
    };
    dialog.showModal();
  });
  return asking;
}
