import "./bookmark.js";
import "./gestures.js";
import "./controls.js";
import "./review.js";
import { follow } from "./page.js";

document.dispatchEvent(new Event("shown"));
follow();
