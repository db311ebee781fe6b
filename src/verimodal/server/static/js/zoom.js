// The report's picture viewer zooms by CSS alone. This keeps the centre in place and adds dragging.

export function improveZoom(viewer) {
  const stage = viewer.querySelector(".stage");
  let zoom = 1;
  let centre = [0.5, 0.5];
  const rememberCentre = () => {
    if (Number(viewer.elements.zoom.value) !== zoom) return;
    centre = [
      (stage.scrollLeft + stage.clientWidth / 2) / stage.scrollWidth,
      (stage.scrollTop + stage.clientHeight / 2) / stage.scrollHeight,
    ];
  };
  stage.onscroll = rememberCentre;
  viewer.onchange = () => {
    zoom = Number(viewer.elements.zoom.value);
    stage.scrollLeft = centre[0] * stage.scrollWidth - stage.clientWidth / 2;
    stage.scrollTop = centre[1] * stage.scrollHeight - stage.clientHeight / 2;
  };
  stage.onpointermove = (event) => {
    if (event.pointerType === "mouse" && event.buttons === 1) {
      stage.scrollBy(-event.movementX, -event.movementY);
    }
  };
}
