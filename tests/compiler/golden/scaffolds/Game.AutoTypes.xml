<Types Namespace="Game">
    <Enum Name="Load">
        <Value Name="Crate"/>
    </Enum>
</Types>
