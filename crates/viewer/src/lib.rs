//! A tile server on loopback, and its page.
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

mod guard;
mod layer;
mod page;
mod routes;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::middleware::from_fn_with_state;
use axum::serve::ListenerExt;
use guard::Token;
pub use layer::{Description, Layer};
use pellicle_runtime::Spelling;

/// How often it asks whether to stop.
const POLL: Duration = Duration::from_millis(50);

/// The most requests that are worked on at once. A browser makes six.
const THREADS: usize = 8;

/// It takes connections from now on, and answers them once it [runs](Self::run).
pub struct Server {
    listener: TcpListener,
    token: Token,
}

impl Server {
    /// On loopback alone. Port 0 is any that is free.
    ///
    /// # Errors
    /// The port is taken or not allowed, or the system gives no random bytes.
    pub fn bind(port: u16) -> io::Result<Self> {
        Ok(Self { listener: TcpListener::bind((Ipv4Addr::LOCALHOST, port))?, token: Token::new()? })
    }

    /// The address of its page, with the secret token that every request needs.
    ///
    /// # Errors
    /// The system does not say.
    pub fn url(&self) -> io::Result<String> {
        Ok(format!("http://{}/{}/", self.listener.local_addr()?, self.token))
    }

    /// Serves `files` until `is_over`. Messages on the page name options as `spelling` does.
    ///
    /// # Errors
    /// The system refuses a thread or the socket.
    pub fn run(
        self,
        files: Vec<(Layer, Description)>,
        spelling: Spelling,
        is_over: impl Fn() -> bool,
    ) -> io::Result<()> {
        let files = Arc::new(files);
        let routes = routes::router(files.clone(), spelling).merge(page::router());
        // The outer router has no routes, so the guard sees each request before any path is matched.
        let guard = from_fn_with_state(self.token, guard::check);
        let app = Router::new().fallback_service(routes).layer(guard);
        let runtime = tokio::runtime::Builder::new_current_thread()
            .max_blocking_threads(THREADS)
            .enable_all()
            .build()?;
        runtime.spawn_blocking(move || {
            files.iter().take(2).for_each(|(layer, about)| layer.prepare(about))
        });
        self.listener.set_nonblocking(true)?;
        let served = runtime.block_on(async {
            // Else the end of a tile would wait for the browser to acknowledge its start.
            let listener = tokio::net::TcpListener::from_std(self.listener)?
                .tap_io(|stream| drop(stream.set_nodelay(true)));
            tokio::spawn(axum::serve(listener, app).into_future());
            while !is_over() {
                tokio::time::sleep(POLL).await;
            }
            Ok(())
        });
        // What is still being read is of use to nobody.
        runtime.shutdown_background();
        served
    }
}
