const tip = document.getElementById("tip");

function show(event) {
  const text = event.target.dataset?.tip;
  tip.hidden = !text;
  if (text) {
    tip.textContent = text;
    const page = document.documentElement;
    const below = event.clientY + 16;
    const fits = below + tip.offsetHeight <= page.clientHeight;
    tip.style.left = Math.max(0, Math.min(event.clientX + 12, page.clientWidth - tip.offsetWidth - 4)) + "px";
    tip.style.top = (fits ? below : event.clientY - tip.offsetHeight - 8) + "px";
  }
}

document.addEventListener("pointermove", show);
document.addEventListener("pointerdown", show);
document.addEventListener("scroll", () => { tip.hidden = true; });
