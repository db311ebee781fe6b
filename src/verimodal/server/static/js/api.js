// Talking to the server. XMLHttpRequest, unlike fetch, reports an upload's progress, and parses
// HTML without a string ever being assigned to innerHTML, which the page's policy forbids.

const UNREACHABLE = "The server does not answer. Is verimodal serve still running?";

/** Resolves to JSON, a "document" or a "blob". Once aborted, it never settles. */
export function request(method, url, { body, as = "json", signal, onProgress } = {}) {
  return new Promise((resolve, reject) => {
    const call = new XMLHttpRequest();
    call.open(method, url);
    call.onreadystatechange = () => {
      if (call.readyState === call.HEADERS_RECEIVED) {
        call.responseType = call.status < 400 ? as : "json";
      }
    };
    call.onload = () => {
      if (call.status < 400) resolve(call.response);
      else reject(new Error(call.response?.detail ?? `The server answered ${call.status}.`));
    };
    call.onerror = () => reject(new Error(UNREACHABLE));
    if (onProgress) call.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    if (signal?.aborted) return;
    signal?.addEventListener("abort", () => call.abort());
    if (body && !(body instanceof FormData)) {
      call.setRequestHeader("Content-Type", "application/json");
      body = JSON.stringify(body);
    }
    call.send(body);
  });
}

let statedLimits;
export const limits = async () => (statedLimits ??= await request("GET", "/v1/limits"));

export const megabytes = (bytes) => `${Math.ceil(bytes / 2 ** 20).toLocaleString("en")} MB`;

/** A browser that is refused in mid-upload reports only a lost connection, so ask first. */
export async function requireRoom(files, limitName) {
  const size = files.reduce((sum, file) => sum + file.size, 0);
  const { [limitName]: bytes, files_per_job: count } = await limits();
  if (size > bytes) {
    throw new Error(`${megabytes(size)} is over the limit of ${megabytes(bytes)} for one upload.`);
  }
  if (files.length > count) {
    throw new Error(`${files.length} files are over the limit of ${count} for one upload.`);
  }
}
