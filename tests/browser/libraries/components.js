import "@material/web/button/filled-button.js";
import "@material/web/textfield/outlined-text-field.js";
import "@shoelace-style/shoelace/dist/components/button/button.js";
import "@shoelace-style/shoelace/dist/components/input/input.js";
