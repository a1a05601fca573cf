//! The tokens that a running host accepts, which follow their files.

use super::{Identity, Rights, TokenFiles};
use crate::config::disk::{self, Stamp};
use crate::config::watcher;
use crate::model::Caller;
use anyhow::Result;
use blake3::Hash;
use std::sync::{Arc, RwLock};

pub struct Tokens {
    files: TokenFiles,
    loaded: RwLock<Loaded>,
}

#[derive(Default)]
struct Loaded {
    stamps: [Option<Stamp>; 2],
    identities: Vec<(Hash, Identity)>,
}

impl Tokens {
    pub fn watch(files: TokenFiles) -> Result<Arc<Self>> {
        files.owner_token()?;
        files.named()?;
        let tokens = Arc::new(Self { files, loaded: RwLock::default() });
        let watched = tokens.clone();
        // This ends what a revoked token has open. A new request looks at the files itself.
        tokio::spawn(async move {
            watcher::follow(|| vec![watched.files.owner.clone(), watched.files.named.clone()], || watched.refresh())
                .await
        });
        Ok(tokens)
    }

    pub fn identify(&self, token: &str) -> Option<Identity> {
        self.refresh();
        let (offered, loaded) = (blake3::hash(token.as_bytes()), self.loaded.read().unwrap());
        // `Hash` compares in constant time.
        loaded.identities.iter().find(|(hash, _)| *hash == offered).map(|(_, identity)| identity.clone())
    }

    fn refresh(&self) {
        let stamps = [&self.files.owner, &self.files.named].map(|file| Stamp::of(file).ok());
        if self.loaded.read().unwrap().stamps == stamps {
            return;
        }
        let mut loaded = self.loaded.write().unwrap();
        let mut identities = self.read();
        for (old_hash, old) in loaded.identities.drain(..) {
            match identities.iter_mut().find(|(hash, new)| new.caller == old.caller && *hash == old_hash) {
                Some((_, kept)) => kept.revoked = old.revoked,
                None => old.revoked.cancel(),
            }
        }
        *loaded = Loaded { stamps, identities };
    }

    /// A file that cannot be read vouches for nobody.
    fn read(&self) -> Vec<(Hash, Identity)> {
        let report = |error: &anyhow::Error| tracing::error!("tokens are suspended: {error:#}");
        let owner = disk::read_text(&self.files.owner).inspect_err(report).unwrap_or_default();
        let owner = Some(owner.trim_start_matches('\u{feff}').trim()).filter(|token| !token.is_empty());
        let named =
            self.files.named().inspect_err(report).unwrap_or_default().into_iter().filter_map(|(name, token)| {
                let Rights { plugins, metrics } = token.rights;
                let caller = Caller { name: format!("token:{name}").into(), plugins: plugins.map(Arc::new) };
                Some((token.blake3.parse().ok()?, Identity { caller, reads_metrics: metrics, ..Identity::default() }))
            });
        owner.map(|token| (blake3::hash(token.as_bytes()), Identity::owner())).into_iter().chain(named).collect()
    }
}
