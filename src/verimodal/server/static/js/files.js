// Files that are dropped, pasted or chosen, as {file, path}. A folder gives all that it holds.

export function onChosen(opener, input, receive) {
  opener.onclick = () => input.click();
  input.onchange = () => {
    receive(visible([...input.files].map(named)));
    input.value = "";
  };
}

export function onDroppedOrPasted(receive) {
  const isFiles = (event) => event.dataTransfer.types.includes("Files");
  const highlight = (on) => document.body.classList.toggle("dragging", on);
  document.addEventListener("dragover", (event) => {
    if (!isFiles(event)) return;
    event.preventDefault();
    highlight(true);
  });
  document.addEventListener("dragleave", () => highlight(false));
  document.addEventListener("drop", async (event) => {
    if (!isFiles(event)) return;
    event.preventDefault();
    highlight(false);
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const found = items.map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? walk(entry) : [named(item.getAsFile())];
    });
    receive(visible((await Promise.all(found)).flat()));
  });
  document.addEventListener("paste", (event) => {
    // Word processors add a picture of any text that is copied from them.
    const { files, types } = event.clipboardData;
    if (!files.length || types.includes("text/rtf")) return;
    event.preventDefault();
    receive([...files].map(named));
  });
}

const named = (file) => ({ file, path: file.webkitRelativePath || file.name });

const visible = (files) => files.filter(({ path }) => !/\/(\.|thumbs\.db$)/i.test(path));

async function walk(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ file, path: entry.fullPath.slice(1) }];
  }
  const reader = entry.createReader();
  const found = [];
  for (;;) {
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!some.length) return found;
    found.push(...(await Promise.all(some.map(walk))).flat());
  }
}
