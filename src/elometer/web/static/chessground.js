// The board's library is a module, and the scripts that use it are not.
import { Chessground } from "/shared/vendor/chessground.min.js";

globalThis.Chessground = Chessground;
