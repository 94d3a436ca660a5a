import IMask from "imask";
import Inputmask from "inputmask";
import jQuery from "jquery";
import * as React from "react";
import { createRoot } from "react-dom/client";

Object.assign(window, { IMask, Inputmask, jQuery, React, createRoot });
