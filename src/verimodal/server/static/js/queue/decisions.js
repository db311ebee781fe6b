// Recording decisions, and taking them back in reverse order.

import { request } from "../api.js";
import { toast } from "../toast.js";

const history = [];

function store(id, decision) {
  const slow = "Still saving. The first decision takes longer, as it prepares an encoder.";
  const notice = setTimeout(() => toast(slow), 2500);
  const stored = request(decision ? "PUT" : "DELETE", `/v1/decisions/${id}`, { body: decision });
  return stored.finally(() => clearTimeout(notice));
}

/** A null `decision` reopens the claim. Resolves to the claim as it now is. */
export async function decide(claim, decision) {
  const decided = await store(claim.id, decision);
  history.push(claim);
  const message = decision
    ? `Judged ${decision.label}, and kept in the archive.`
    : "Reopened, and taken out of the archive.";
  toast(message, { undoable: true });
  return decided;
}

/** Resolves to the restored claim, or to null if there is nothing to undo. */
export async function undo() {
  const earlier = history.at(-1);
  if (!earlier) {
    toast("There is nothing to undo. To change an older decision, filter by Decided.");
    return null;
  }
  const restored = await store(earlier.id, earlier.decision);
  history.pop();
  toast("Undone.", { undoable: history.length > 0 });
  return restored;
}
