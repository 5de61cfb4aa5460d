//! Who and what a receipt names.

use super::Metadata;
use crate::digest::Encoding;

words! {
    /// What kind of thing an actor is.
    ActorType {
        Agent = "agent", Service = "service", Human = "human", Team = "team", System = "system",
        Other = "other",
    }
}

records! {
    /// A digest as a receipt spells it. Validation checks none but the content hash.
    Digest {
        /// Such as `sha-256`.
        algorithm: String,
        /// The digest, in `encoding`.
        value: String,
    } optional {
        /// How `value` is spelled.
        encoding: Encoding,
    }

    /// Names a thing in another system, without needing that system.
    Reference {
        /// The system, such as `git`.
        system: String,
        /// The kind of thing, such as `commit`.
        r#type: String,
        /// Its id in that system.
        id: String,
    } optional {
        /// Where to find it.
        uri: String,
        /// Its revision.
        version: String,
        /// A digest of its content.
        digest: Digest,
        /// Anything else.
        metadata: Metadata,
    }

    /// The program in which an actor ran.
    Runtime {
        /// Its name.
        name: String,
    } optional {
        /// Its version.
        version: String,
    }

    /// The model behind an actor.
    Model {
        /// Who serves it.
        provider: String,
        /// Its name.
        name: String,
    } optional {
        /// Its version.
        version: String,
        /// The family that it belongs to. From v0.3.
        family: String,
    }

    /// Someone or something that acts. Two actors are the same when type and id are.
    Actor {
        /// What kind it is.
        r#type: ActorType,
        /// Its id among those of its kind.
        id: String,
    } optional {
        /// A name for people.
        display_name: String,
        /// The program in which it ran.
        runtime: Runtime,
        /// The model behind it.
        model: Model,
        /// What other systems call it.
        external_refs: [Reference],
        /// Anything else.
        metadata: Metadata,
    }
}

impl From<crate::Digest> for Digest {
    fn from(digest: crate::Digest) -> Self {
        Self::new(crate::Digest::ALGORITHM, digest.to_string()).encoding(Encoding::Hex)
    }
}
