//! The page, from inside the binary.

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;

const SCRIPT: &str = "text/javascript; charset=utf-8";
const STYLE: &str = "text/css; charset=utf-8";
const FILES: [(&str, &str, &str); 20] = [
    ("/", "text/html; charset=utf-8", include_str!("../page/index.html")),
    ("/page.css", STYLE, include_str!("../page/page.css")),
    ("/controls.js", SCRIPT, include_str!("../page/controls.js")),
    ("/cursor.js", SCRIPT, include_str!("../page/cursor.js")),
    ("/dom.js", SCRIPT, include_str!("../page/dom.js")),
    ("/drag.js", SCRIPT, include_str!("../page/drag.js")),
    ("/keyboard.js", SCRIPT, include_str!("../page/keyboard.js")),
    ("/main.js", SCRIPT, include_str!("../page/main.js")),
    ("/overview.js", SCRIPT, include_str!("../page/overview.js")),
    ("/pane.js", SCRIPT, include_str!("../page/pane.js")),
    ("/readouts.js", SCRIPT, include_str!("../page/readouts.js")),
    ("/renderer.js", SCRIPT, include_str!("../page/renderer.js")),
    ("/series.js", SCRIPT, include_str!("../page/series.js")),
    ("/server.js", SCRIPT, include_str!("../page/server.js")),
    ("/tile.js", SCRIPT, include_str!("../page/tile.js")),
    ("/tiles.js", SCRIPT, include_str!("../page/tiles.js")),
    ("/view.js", SCRIPT, include_str!("../page/view.js")),
    ("/viewport.js", SCRIPT, include_str!("../page/viewport.js")),
    ("/watch.js", SCRIPT, include_str!("../page/watch.js")),
    ("/zoom.js", SCRIPT, include_str!("../page/zoom.js")),
];

pub fn router() -> Router {
    let add = |router: Router, (path, kind, text)| {
        router.route(path, get(([(CONTENT_TYPE, kind)], text)))
    };
    FILES.into_iter().fold(Router::new(), add)
}
