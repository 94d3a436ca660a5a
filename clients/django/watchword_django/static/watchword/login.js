// If the recorder fails to load, the form is sent without timings and the second factor is asked.

/** @type {Element | undefined} */
let recordedForm;
/** @type {{destroy: () => void} | undefined} */
let recorder;

async function attach() {
  const script = document.querySelector("script[data-watchword-recorder]");
  const form = script && document.querySelector("form:has([name=login]):has([name=password])");
  if (!script || !form) return;
  offerNotToRemember(form);
  if (form === recordedForm) return;
  recordedForm = form;
  // Static files may come from another origin, so the recorder's path is resolved from the page.
  const url = new URL(script.getAttribute("data-watchword-recorder") ?? "", document.baseURI);
  try {
    const { recordLogin } = await import(url.href);
    if (form !== recordedForm) return;
    recorder?.destroy();
    recorder = recordLogin(form, {
      username: form.querySelector("[name=login]"),
      password: form.querySelector("[name=password]"),
    });
  } catch (error) {
    console.warn("Typing is not being recorded.", error);
  }
}

/** The template's tag stands outside the form, so its checkbox is moved in. @param {Element} form */
function offerNotToRemember(form) {
  const choice = document.querySelector(".watchword-shared[hidden]");
  if (!choice) return;
  const button = form.querySelector("button:not([type=button]), [type=submit]");
  const actions = [...form.children].find((child) => child.contains(button));
  // Where one element holds the whole form, the checkbox must not come before the fields.
  if (actions && !actions.querySelector("[name=password]")) actions.before(choice);
  else form.append(choice);
  choice.removeAttribute("hidden");
}

// A module runs once, and Turbo or htmx may draw the page many times.
new MutationObserver(attach).observe(document.documentElement, { childList: true, subtree: true });
attach();
