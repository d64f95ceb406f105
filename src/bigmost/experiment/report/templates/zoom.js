// Enlarge a figure or an item's image in a dialog.
const dialog = document.getElementById("zoom");

document.addEventListener("click", ({ target }) => {
  const button = target.closest(".zoom");
  if (button) {
    dialog.className = button.closest(".card") ? "scene" : "plot";
    dialog.querySelector("div").replaceChildren(button.firstElementChild.cloneNode());
    dialog.showModal();
  } else if (dialog.contains(target)) {
    dialog.close();
  }
});
