const button = /** @type {HTMLButtonElement | null} */ (document.querySelector("#use-suggestion"));
const field = /** @type {HTMLInputElement} */ (
  document.querySelector("[autocomplete=new-password]")
);

button?.addEventListener("click", () => {
  field.value = button.value;
  field.focus();
});
