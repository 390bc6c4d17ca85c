//! Named tensors from a safetensors file.

use std::collections::HashMap;

use half::{bf16, f16};
use safetensors::{Dtype, SafeTensors};

use crate::Error;

pub(crate) struct Tensors<'a> {
    file: String,
    tensors: SafeTensors<'a>,
    metadata: HashMap<String, String>,
}

impl<'a> Tensors<'a> {
    /// `file` is what errors call it.
    pub fn new(file: impl ToString, bytes: &'a [u8]) -> Result<Self, Error> {
        let file = file.to_string();
        let damaged = |cause| Error::file(&file, format!("not a whole safetensors file: {cause}"));
        let tensors = SafeTensors::deserialize(bytes).map_err(damaged)?;
        let metadata = SafeTensors::read_metadata(bytes).map_err(damaged)?.1.metadata().clone();
        Ok(Self { file, tensors, metadata: metadata.unwrap_or_default() })
    }

    /// Passes if the file's metadata has this entry.
    pub fn require(&self, key: &str, value: &str) -> Result<(), Error> {
        match self.metadata.get(key).map_or("missing", String::as_str) {
            found if found == value => Ok(()),
            found => Err(Error::file(&self.file, format!("its {key} is {found}, not {value}"))),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.tensors.tensor(name).is_ok()
    }

    /// The length of a tensor's first dimension.
    pub fn rows(&self, name: &str) -> Result<usize, Error> {
        let tensor = self.tensors.tensor(name).map_err(|cause| Error::file(&self.file, cause))?;
        let rows = tensor.shape().first().copied().filter(|&rows| rows > 0);
        rows.ok_or_else(|| Error::file(&self.file, format!("{name} has no rows")))
    }

    /// A tensor's values in row-major order, if it has this shape.
    pub fn get(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, Error> {
        let tensor = self.tensors.tensor(name).map_err(|cause| Error::file(&self.file, cause))?;
        let wrong = |problem| Err(Error::file(&self.file, format!("{name} {problem}")));
        if tensor.shape() != shape {
            return wrong(format!("has the shape {:?}, not {shape:?}", tensor.shape()));
        }
        let (halves, singles) = (tensor.data().as_chunks().0, tensor.data().as_chunks().0);
        let values: Vec<f32> = match tensor.dtype() {
            Dtype::F32 => singles.iter().map(|&it| f32::from_le_bytes(it)).collect(),
            Dtype::F16 => halves.iter().map(|&it| f16::from_le_bytes(it).into()).collect(),
            Dtype::BF16 => halves.iter().map(|&it| bf16::from_le_bytes(it).into()).collect(),
            other => return wrong(format!("holds {other}, not floating-point numbers")),
        };
        // A fold has no early exit, so it is vectorised.
        if values.iter().fold(true, |all, value| all & value.is_finite()) {
            Ok(values)
        } else {
            wrong("has a value that is not finite".into())
        }
    }
}
