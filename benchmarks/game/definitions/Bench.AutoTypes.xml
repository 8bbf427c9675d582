<Types Namespace="Bench">
    <Quantized Name="Place" Type="Vector3" Bytes="3" Min="-4096" Max="4096" Description="To half a millimetre."/>
</Types>
