// Hides the pictures once the server that drew them is gone.

import { find } from "./dom.js";

/** In milliseconds. */
const INTERVAL = 1000;

/** The page comes back if the same server answers again, as after a tunnel was restored. */
export async function watchServer() {
  const status = await fetch("alive").then(
    (response) => response.status,
    () => 0,
  );
  const isOurs = status === 204;
  const text =
    status === 403
      ? "Another run of `pellicle view` has this port now. Open the address that it printed."
      : "The viewer has stopped. Run `pellicle view` again, and open the address that it prints.";
  const notice = find(document, ".notice", HTMLElement);
  if (!isOurs && notice.textContent !== text) notice.textContent = text;
  notice.hidden = isOurs;
  find(document, "main", HTMLElement).style.visibility = isOurs ? "" : "hidden";
  setTimeout(watchServer, INTERVAL);
}
