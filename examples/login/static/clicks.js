// When the next page comes quickly, the second half of a double click lands on it, perhaps on the
// very button that undoes the first half.
addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  if (event.detail > 1 && target.closest("button, a")) event.preventDefault();
});

// Safari may bring a page back from memory, whatever its headers say.
addEventListener("pageshow", (event) => event.persisted && location.reload());
