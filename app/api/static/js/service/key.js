// The bearer key, and the dialog that asks for it.

const ITEM = "vicinal-key";
const dialog = document.getElementById("key-dialog");
const input = dialog.querySelector("input");
let asking = null;

export const storedKey = () => sessionStorage.getItem(ITEM) ?? "";

/** Loading the page afresh leaves nothing that the key gave, on screen or in memory. */
function forget() {
  sessionStorage.clear();
  document.body.replaceChildren();
  location.reload();
}

/** Resolves to false if the user cancels. Requests that are refused together share one dialog. */
export function askForKey(reason) {
  asking ??= new Promise((resolve) => {
    document.getElementById("key-reason").textContent = reason;
    dialog.querySelector("[value=forget]").hidden = !storedKey();
    dialog.returnValue = "";
    dialog.onclose = () => {
      const [choice, key] = [dialog.returnValue, input.value.trim()];
      if (storedKey() && (choice === "forget" || (choice === "use" && !key))) return forget();
      if (choice === "use") sessionStorage.setItem(ITEM, key);
      input.value = "";
      asking = null;
      resolve(choice === "use");
    };
    dialog.showModal();
  });
  return asking;
}
