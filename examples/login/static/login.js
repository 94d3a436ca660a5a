// If this fails to load, the form is sent without a sample and the user is asked for a code.
import { record } from "/recorder.js";

const password = /** @type {HTMLInputElement} */ (document.querySelector("#password"));
const recorder = record(password);

password.form?.addEventListener("formdata", ({ formData }) => {
  formData.set("sample", JSON.stringify(recorder.sample()));
});
